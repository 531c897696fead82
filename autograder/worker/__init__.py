"""The process that runs submitted code, and the judge's handle on it."""
