"""Learning from the flow of data in runs when a call goes wrong. Nothing here reads or stores."""
