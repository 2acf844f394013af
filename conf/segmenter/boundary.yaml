# The boundary head alone splits sentences, before any tree is built.
uncertain: 0.0
