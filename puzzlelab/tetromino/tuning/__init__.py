"""Finding the weights of a heuristic or an evaluator."""
