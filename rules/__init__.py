"""The engine: works out what a call would do, and judges that. It stores and prints nothing."""

from approvals.rules.deciding import decide
from approvals.rules.decision import Decision, Effect, Reason
from approvals.rules.request import Call, Context

__all__ = ["Call", "Context", "Decision", "Effect", "Reason", "decide"]
