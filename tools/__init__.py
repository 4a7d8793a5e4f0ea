"""Scripts that refresh what the repository stores: figures, pictures and benchmark runs."""
