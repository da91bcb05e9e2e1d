"""Rules as memories: kept in step with the stored calls, and matched against a planned one."""
