"""One task a file. A head scores in `forward` and learns in `loss`; the pipeline decodes."""
