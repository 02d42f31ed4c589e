"""Reads bash: scans and parses the text, expands its words and follows its control flow."""
