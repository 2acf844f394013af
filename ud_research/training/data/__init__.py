"""The text and the batches that training reads."""
