"""The article's generator, which retries until a card is valid, and its exact law."""
