"""The engine: works out what a call would do, and judges that. It stores and prints nothing."""

from approvals.rules.decide import decide
from approvals.rules.model.call import Call, Context
from approvals.rules.model.decision import Decision, Effect, Reason

__all__ = ["Call", "Context", "Decision", "Effect", "Reason", "decide"]
