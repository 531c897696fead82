"""An invented class, to show the grader at work and to measure it."""
