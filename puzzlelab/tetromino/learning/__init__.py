"""The learned player: a model of a board's risk, fitted to its own play."""
