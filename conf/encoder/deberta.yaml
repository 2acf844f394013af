kind: deberta-v2
