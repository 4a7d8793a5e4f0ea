"""The ladder of algorithms from naive recursion to subset DP, with their work counted."""
