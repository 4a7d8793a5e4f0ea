"""The search for pattern programs."""
