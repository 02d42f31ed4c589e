"""Checks the catalog against the real programs, by tracing them in a throwaway sandbox.

generate.py writes the commands, prediction.py asks the engine, fixture.py and sandbox.py run them,
trace.py reads what happened, and checks.py compares. `make oracle` runs the long form.
"""
