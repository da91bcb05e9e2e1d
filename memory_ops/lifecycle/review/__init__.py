"""Listing what waits for review, deciding on it, and turning review on and off."""
