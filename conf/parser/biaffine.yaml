defaults: [/biaffine_options@_here_, _self_]
kind: biaffine
