"""Where systems go wrong: counts, plots, and trees side by side."""
