"""The tables of tool memory, and their queries."""
