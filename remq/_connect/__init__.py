"""Attaching Remq to coding agents through their hooks."""
