"""Keeps a scene on the GPU, and draws it. The renderer, the window and the benchmark all go through it."""
