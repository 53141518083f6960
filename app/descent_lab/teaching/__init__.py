"""Lessons, the gallery, challenges and the homework check."""
