# Uncertain sentence boundaries are chosen together with the trees.
uncertain: 6.0
