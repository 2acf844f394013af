"""What parsers share that label their arcs once the tree stands."""
