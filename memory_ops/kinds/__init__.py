"""The kinds of memory. Each has its own tables, queries and prompts."""
