kind: roberta
