"""The one way from text to sentences, given something that scores."""
