"""The pattern editor. Its JavaScript is in `front/`."""
