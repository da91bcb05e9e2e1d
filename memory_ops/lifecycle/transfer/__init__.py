"""Moving a workspace in and out as a file."""
