"""Queries that span the tables of several kinds."""
