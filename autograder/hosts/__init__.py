"""Grade one submission for another system: Otter or Gradescope."""
