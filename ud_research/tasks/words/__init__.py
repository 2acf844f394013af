"""Token and word boundaries, and the rules that expand multiword tokens."""
