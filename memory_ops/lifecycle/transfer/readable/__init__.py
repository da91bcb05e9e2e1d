"""A workspace's shared text as files for people and agents: Markdown and Agent Skills."""
