"""An example plug-in for ud_research."""
