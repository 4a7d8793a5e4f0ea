"""The compiled move finder, and the games and searches built on it."""
