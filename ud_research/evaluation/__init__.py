"""The CoNLL 2018 metrics, significance tests and result tables."""
