"""Symbolic music genre transfer: `cyclegan.transfer("song.mid", to="jazz").save("jazz.mid")`."""

from cyclegan.errors import CycleganError
from cyclegan.pipeline import round_trip, transfer
from cyclegan.take import Transfer

__all__ = ["CycleganError", "Transfer", "round_trip", "transfer"]
