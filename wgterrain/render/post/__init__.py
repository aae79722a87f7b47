"""What is done to the lit picture."""
