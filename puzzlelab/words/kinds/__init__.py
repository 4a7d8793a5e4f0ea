"""The kinds of lexicon, a module for each."""
