"""The network and its saved form. Torch starts here."""
