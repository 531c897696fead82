"""What two submissions have in common that is rare in their class."""
