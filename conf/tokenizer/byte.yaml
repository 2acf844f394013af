kind: byte
