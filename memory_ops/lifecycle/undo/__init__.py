"""Taking back what a job taught."""
