"""A biaffine parser that sees UPOS tags and no word forms (Ozaki et al.)."""
