"""Follows a script's control flow, and hands each command on."""
