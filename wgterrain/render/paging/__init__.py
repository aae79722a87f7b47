"""Pools of pages, which the ground and large images share."""
