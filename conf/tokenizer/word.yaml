# Whole words, as spaces part them: for lemmas, or for a word list.
kind: word
vocab_size: 30000
