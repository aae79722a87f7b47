"""The adapter, what it can do, and the plumbing that every pass shares."""
