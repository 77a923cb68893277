"""The second engine: it keeps the tune, chords and form, and writes a new accompaniment in a style."""
