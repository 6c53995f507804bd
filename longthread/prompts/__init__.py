"""Everything that is said to a model, and the few sentences that the agent says without one."""
