defaults: [/biaffine_options]
