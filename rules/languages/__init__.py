"""Inspectors for the small languages that commands carry as arguments.

Each module has one pure, linear-time function, `uses(text)`, which returns (role, value) pairs:
`read`, `write` or `delete` with a path as written, or `execute` with the reason. No pairs means
that the program only transforms its input. Text that cannot be read with certainty is an `execute`.

A path here is literal: `~`, `*` and `-` have no special meaning.
"""
