"""Songs, grids, rolls and sound. Nothing here imports torch."""
