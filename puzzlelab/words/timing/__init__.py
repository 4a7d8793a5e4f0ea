"""Timing look-ups beside peers."""
