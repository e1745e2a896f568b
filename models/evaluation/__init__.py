"""Scores, with their intervals, and the reports that show them."""
