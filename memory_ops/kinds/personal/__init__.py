"""Personal memory: facts about a user, from conversations."""
