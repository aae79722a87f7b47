"""The sun, the sky, haze, and the pass that lights the G-buffer."""
