"""Put a submission's functions through their checks, and explain what went wrong."""
