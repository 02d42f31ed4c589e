"""Gives words their values, by bash's rules."""
