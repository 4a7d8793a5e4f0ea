"""Patterns and programs: their text, files and pictures."""
