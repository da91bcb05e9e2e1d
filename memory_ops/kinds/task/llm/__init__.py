"""What an LLM adds to the lessons that code finds in runs."""
