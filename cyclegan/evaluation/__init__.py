"""How strong a transfer is, and how much of the music it keeps."""
