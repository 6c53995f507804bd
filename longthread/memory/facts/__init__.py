"""Facts: the checks on a claim, their storage, and choosing them for a prompt."""
