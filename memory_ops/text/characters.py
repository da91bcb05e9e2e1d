"""Characters that text from outside is searched for."""

import re

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""What can move a cursor, recolour a terminal or reorder a line. Tab and newline can't."""

UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
"""What `errors="surrogateescape"` leaves for a byte that is not UTF-8."""
