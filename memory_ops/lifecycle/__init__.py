"""What happens to stored memory: edits, undo, erasure, export, import and reindexing."""
