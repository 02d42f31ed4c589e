"""Finds the policy's files, layer by layer, and merges them."""
