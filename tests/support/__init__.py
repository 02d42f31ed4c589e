"""What the tests and benchmarks share. Nothing here is a test."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data"
