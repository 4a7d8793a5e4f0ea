"""Three ways to a mean game length: by plain games, by splitting, and exactly."""
