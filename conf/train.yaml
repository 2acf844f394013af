# Every option and its default: python train.py --cfg job. See docs/configuration.md.
defaults:
  - train_schema
  - words_options@segmenter
  - sentences_options@segmenter
  - tagger_options@tagger
  - splitter_options@splitter
  - quiet
  - _self_
  - tokenizer: auto
  - encoder: modernbert
  - objective: null
  - segmenter: joint
  - parser: biaffine
  - trainer: auto
  - logger: csv
  - override hydra/job_logging: none

# What the network learns and predicts. A task's kind is its name unless it says otherwise. See docs/extending.md.
tasks:
  tagger: ${tagger}
  words:
    width: ${segmenter.width}
    max_features: ${segmenter.max_features}
    feature_dropout: ${segmenter.feature_dropout}
    lexicon: ${segmenter.lexicon}
  expansions: {enabled: true}
  splitter: ${splitter}
  sentences:
    enabled: ${segmenter.enabled}
    uncertain: ${segmenter.uncertain}
    start_weight: ${segmenter.start_weight}
  upos: {kind: tags, column: upos, enabled: true}
  xpos: {kind: tags, column: xpos, enabled: true}
  feats: {kind: tags, column: feats, enabled: true}
  lemma: {kind: lemmas, enabled: true}
  parser: ${parser}

finetune:
  lr: ${unless_continuing:6e-3}
  loss_weights:
    words: 1
    expansions: 1
    sentences: 1
    upos: ${finetune.tag_weight}
    xpos: ${finetune.tag_weight}
    feats: ${finetune.tag_weight}
    lemma: ${finetune.tag_weight}
    parser: 1
  augmentations:
    swaps: {_target_: ud_research.training.data.substitution.PhraseSwaps, rate: '${finetune.swaps}'}
    no_final_stop: {_target_: ud_research.training.data.augmentation.NoFinalStop, rate: 0.15}
    capitals: {_target_: ud_research.training.data.augmentation.Capitals, rate: 0.01}
    capital_multiwords: {_target_: ud_research.training.data.augmentation.CapitalMultiwords, rate: 0.03}

hydra:
  sweep:
    # run_dir if it is given, else runs/SWEEP, else a new folder.
    dir: ${sweep_folder:${run_dir},${sweep},${name}}
  callbacks:
    summary: {_target_: ud_research.cli.sweep_summary.SweepSummary}
  help:
    header: |
      Train a tokenizer, an encoder and a parser on a treebank, and score them.

        ud-research train +experiment=demo
        ud-research train +experiment=mini data.treebank=NAME_OR_FOLDER run_dir=runs/a
        ud-research train -m +experiment=demo sweep=seeds seed=1,2,3
