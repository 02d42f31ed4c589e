"""Finds fault with a policy or a grant before it is used."""
