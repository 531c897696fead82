"""The term's record: a store that only grows, and the grades and sheets derived from it."""
