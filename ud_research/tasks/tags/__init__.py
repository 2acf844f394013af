"""One label for each word: UPOS, XPOS, FEATS or any key of MISC."""
