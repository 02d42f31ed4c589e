"""The one way from a call to running it: judge, ask, record."""
