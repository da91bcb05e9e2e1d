"""Guards, which stop a doubtful call once. A framework is imported only by its own module."""
