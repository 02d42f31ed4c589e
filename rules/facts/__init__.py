"""Looks up the facts that a rule's conditions ask for, and only those."""
