"""Task memory: lessons distilled from trajectories."""
