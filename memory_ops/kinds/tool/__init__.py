"""Tool memory: statistics and living guides, from recorded calls."""
