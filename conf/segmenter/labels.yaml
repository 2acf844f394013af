# @package _global_
# A stand-alone model with the labels B, M, E3, E2, E and S splits sentences.
segmenter: {uncertain: 0.0}
splitter: {enabled: true}
