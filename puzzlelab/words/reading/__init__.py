"""Word lists from files."""
