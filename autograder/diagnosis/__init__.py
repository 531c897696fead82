"""Find out why a question fails, by running it again with one thing changed. It moves no score."""
