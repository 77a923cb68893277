"""Distils a style from a song, the donor: who accompanies it, and the bars that they keep coming back to."""
