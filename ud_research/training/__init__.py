"""The stages of a run, as Lightning jobs."""
