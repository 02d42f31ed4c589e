"""Reads the words of one command by its catalog entry, and matches phrases against them."""
