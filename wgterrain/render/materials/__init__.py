"""What covers the ground."""
