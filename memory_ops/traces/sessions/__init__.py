"""The logs of coding agents: an event on each line, appended while the session goes on."""
