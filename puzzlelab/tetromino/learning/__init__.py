"""The search for better programs."""
