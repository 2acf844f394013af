# A biaffine parser that sees UPOS tags and no word forms. Score it with the condition gold+tags.
defaults: [/upos_options@_here_, _self_]
kind: upos
