"""Lessons and live rooms."""
