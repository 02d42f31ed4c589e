"""What an operator declares."""
