"""The agents that we can be hooked into."""
