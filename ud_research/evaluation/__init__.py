"""The CoNLL 2018 metrics and significance tests."""
