"""The fast solvers, all built on the values of a hand's subsets."""
