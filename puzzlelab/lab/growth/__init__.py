"""Which law of growth fits measured costs, and what it predicts."""
