"""What a song is made of: beats, players, tune, key, chords, form and genre."""
