"""Flies one path on every adapter, each run in a process of its own, and reports on the runs."""
