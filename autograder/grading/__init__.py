"""Grade submissions with all that staff have: hidden checks, the reference and known mistakes."""
