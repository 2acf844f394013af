kind: unigram
