kind: modernbert
