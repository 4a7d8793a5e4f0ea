"""Letters and numbers as the bits that lexicons store."""
