"""Reading anybody's cards, and checking their rules and fairness."""
