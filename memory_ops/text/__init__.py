"""Text by itself: redaction, tokens, terms and dates."""
