"""Plain records, and the codec that carries values across the wall."""
