"""Facts about a coding environment: its commands, its set-up and its user's corrections."""
