"""Turns one command into its actions."""
