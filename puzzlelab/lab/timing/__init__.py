"""Racing variants, summarising their times, and fitting laws of growth."""
