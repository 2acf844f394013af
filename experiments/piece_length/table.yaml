caption: UD_Japanese-GSDLUW (March 2022), five epochs without pretraining.
page: ../../docs/results.md
overrides: [+experiment=ja_luw_mini, pretrain.enabled=false, finetune.epochs=5, finetune.checks=1, tokenizer.vocab_size=6000]
columns: [pieces_per_word, boundaries_inside_pieces, Words, UPOS, LAS]
baseline: characters
# The batches are sized so that every row takes about the same number of steps.
rows:
  bytes: [tokenizer=byte, finetune.batch_pieces=2900]
  characters: [tokenizer=char, finetune.batch_pieces=1024]
  Unigram 2: [tokenizer=unigram, tokenizer.max_piece_length=2, finetune.batch_pieces=680]
  Unigram 4: [tokenizer=unigram, tokenizer.max_piece_length=4, finetune.batch_pieces=600]
  Unigram 8: [tokenizer=unigram, tokenizer.max_piece_length=8, finetune.batch_pieces=590]
