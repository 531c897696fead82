"""The term's record: a store that only grows, and the scores that are derived from it."""
