"""Racing variants, and summarising their times."""
