"""Enforces a policy in the kernel, with bubblewrap."""

from approvals.runner.sandbox.bubblewrap import sandbox_fault

__all__ = ["sandbox_fault"]
