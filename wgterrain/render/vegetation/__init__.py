"""Plants and props."""
