"""Running a function over a grid of parameters, and resuming it."""
