caption: Trained on UD_English-EWT 2.16 for 3 epochs, without pretraining. UD_English-PUD 2.18 stands in for OntoNotes. No test set is cleaned.
page: README.md
overrides:
  [+experiment=en_mini, pretrain.enabled=false, words.width=112, words.dropout=0.15, finetune.epochs=3, finetune.swaps=0,
   finetune.final_rate=0, finetune.checks=1]
sets:
  EWT: UD_English-EWT
  newsgroups: UD_English-EWT@newsgroup*
  PUD: UD_English-PUD
conditions: [raw]
columns: [Words, XPOS, Lemmas, LAS]
seeds: [0, 1, 2]
baseline: EWT
rows:
  EWT: []
  EWT-clean: ["data.clean=[train,dev]"]
