"""Gives each action of an analysis its outcome, and changes nothing."""
