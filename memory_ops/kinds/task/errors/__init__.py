"""Lessons about errors: for each error of a tool, what got runs past it."""
