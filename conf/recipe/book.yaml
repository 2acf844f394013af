# @package _global_
# The chain of Yasuoka (2022): a mini RoBERTa, then a tagger, a sentence splitter and a biaffine parser, each with
# its own copy of it. Unlike the book, this does not pretrain on dev and test text.
defaults:
  - override /encoder: roberta
  - override /segmenter: labels

tokenizer:
  vocab_size: ${.book_size}
encoder: {layers: 12, width: 256, heads: 4, feed_forward: 768, window: 128}
pretrain: {epochs: 3, batch_sentences: 64, mask_rate: 0.15, lr: 2e-4}
tagger: {enabled: true, epochs: 3, batch_sentences: 64}
splitter: {epochs: 3, batch_sentences: 64}
words: {max_features: 0}
finetune:
  {epochs: 10, batch_sentences: 64, lr: '${unless_continuing:2e-3}', checks: 2, mask_rate: 0.15, final_rate: 0, average: 0, swaps: 0, tag_weight: 1}
