"""numgrade: auto-graded numerical assignments."""
