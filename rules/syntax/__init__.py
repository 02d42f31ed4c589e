"""Turns bash text into a tree. Nothing here knows what a command means."""
