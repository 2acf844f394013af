# WordPiece for text with spaces, characters for Han text, Unigram for the rest.
kind: auto
