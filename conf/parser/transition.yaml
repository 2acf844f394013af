# Arc-standard transitions with Swap. Sentences come from the boundary head.
defaults: [/transition_options@_here_, _self_]
kind: transition
