"""The tables of personal memory, and their queries."""
