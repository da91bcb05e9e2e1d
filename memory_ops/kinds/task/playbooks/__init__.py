"""One playbook for each kind of request, composed from the episodes of all its runs."""
