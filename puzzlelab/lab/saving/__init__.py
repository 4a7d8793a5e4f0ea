"""Tables of results as CSV files that describe themselves."""
