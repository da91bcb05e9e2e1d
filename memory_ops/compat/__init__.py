"""ReMe 0.2's operations, in terms of the engine's."""
