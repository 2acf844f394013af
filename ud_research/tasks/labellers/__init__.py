"""What stand-alone token classifiers share. Each has its own copy of the encoder, and is trained alone."""
