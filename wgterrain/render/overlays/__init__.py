"""The user's own data, and contours, painted on the ground as it is coloured.

A pixel finds the segments near its place on the ground in a pyramid of bins, and measures its distance to
them on screen. So lines follow any mesh and keep their width, and nothing here depends on the heights.
"""
