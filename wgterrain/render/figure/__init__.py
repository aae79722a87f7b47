"""What is drawn over the finished picture: names, a title, a legend, a north arrow, a scale and a credit."""
