"""What the analysis emits, and the state that it carries."""
