"""Still water, its reflection and its shore."""
