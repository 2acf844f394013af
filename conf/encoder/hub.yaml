# A pretrained encoder with its own tokenizer: encoder.name is a hub name or a folder.
kind: hub
