kind: biaffine
