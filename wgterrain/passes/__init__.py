"""One module a pass. Passes never import each other."""
