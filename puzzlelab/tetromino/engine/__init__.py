"""The compiled game, from one move to many games."""
