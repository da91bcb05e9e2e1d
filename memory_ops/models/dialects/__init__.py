"""The message formats that the API takes, read into one."""
