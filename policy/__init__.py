"""What an operator declares: policy files, grants and the catalog."""

from approvals.policy.errors import PolicyError
from approvals.policy.grants import Grant
from approvals.policy.loading.layers import load_policy
from approvals.policy.model import Policy
from approvals.policy.outcome import Outcome

__all__ = ["Grant", "Outcome", "Policy", "PolicyError", "load_policy"]
