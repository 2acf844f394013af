"""From characters to pieces."""
