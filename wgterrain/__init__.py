"""Real-time terrain rendering on wgpu."""
