"""The tables in which spans wait."""
