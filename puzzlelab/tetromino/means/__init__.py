"""Means without playing every game out: exactly, or by splitting."""
