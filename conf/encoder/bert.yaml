kind: bert
