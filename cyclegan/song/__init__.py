"""Songs, grids and chords as plain data."""
