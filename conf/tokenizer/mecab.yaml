# Japanese short units, then WordPiece. Needs the `japanese` extra.
kind: mecab
