name: mini
run_dir: a
sweep: null
cache_dir: null
seed: 0
stages:
- tokenizer
- pretrain
- labellers
- finetune
- evaluate
init_from: null
data:
  treebank: toy.conllu
  train: null
  dev: null
  test: null
  clean: []
  release: r2.17
  url: https://github.com/UniversalDependencies/{name}/archive/refs/tags/{release}.tar.gz
  held_out: 0.1
  seed: 0
tokenizer:
  kind: char
  vocab_size: 2000
  book_size: 8000
  max_piece_length: 4
  segmented: false
  dictionary: unidic_lite
  min_count: 1
  word_list: null
  han_variants: true
encoder:
  kind: modernbert
  window: 32
  lr: null
  frozen: false
  frozen_layers: null
  cache: false
  mix_layers: true
  attention_layer: null
  layers: 1
  width: 8
  heads: 2
  feed_forward: 8
  dropout: 0.1
  local_window: 16
  name: null
  revision: null
  continue_pretraining: false
pretrain:
  epochs: null
  max_steps: 2
  batch_pieces: 2048
  batch_sentences: null
  warmup: 0.06
  final_rate: 0.0
  weight_decay: 0.05
  enabled: true
  corpora: []
  lemmas: false
  drop_overlap: true
  overlap_length: null
  lr: null
  mask_rate: 0.25
  seed: null
segmenter:
  width: 4
  max_features: 9
  feature_dropout: 0.3
  uncertain: 6.0
  start_weight: 0.5
words:
  width: 4
  layers: 1
  window: 192
  max_features: 9
  dropout: 0.25
  feature_dropout: 0.3
  feature_scale: 3.0
parser:
  kind: biaffine
  arc_width: 4
  relation_width: 4
  dropout: 0.15
tagger:
  epochs: null
  max_steps: null
  batch_pieces: 1024
  batch_sentences: null
  warmup: 0.06
  final_rate: 0.0
  weight_decay: 0.05
  passage_words: 64
  lone_sentences: 0.15
  mask_rate: 0.15
  enabled: false
  lr: null
splitter:
  epochs: null
  max_steps: null
  batch_pieces: 1024
  batch_sentences: null
  warmup: 0.06
  final_rate: 0.0
  weight_decay: 0.05
  passage_words: 64
  lone_sentences: 0.15
  mask_rate: 0.15
  enabled: false
  lr: null
finetune:
  epochs: null
  max_steps: 4
  batch_pieces: 1024
  batch_sentences: null
  warmup: 0.06
  final_rate: 0.3
  weight_decay: 0.05
  passage_words: 64
  lone_sentences: 0.15
  mask_rate: 0.08
  lr: 0.006
  average: 0.15
  swaps: 0.06
  tag_weight: 0.4
  known_sentences: 0.4
  known_tags: 0.1
  checks: 1
evaluate:
  splits:
  - dev
  conditions:
  - raw
  - gold
trainer:
  accelerator: cpu
  devices: 1
  nodes: 1
  precision: '32'
  accumulate: 1
  compile: false
  workers: 0
  threads: 1
  checkpoint_every: 200
  node_rank: null
  master_addr: null
  master_port: 29500
logger:
  wandb: false
  project: ud_research
  entity: null
  offline: false
  save_model: false
  trees: 20
