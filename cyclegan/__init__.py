"""Symbolic music genre transfer: `cyclegan.transfer("song.mid", to="jazz").save("jazz.mid")`."""

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError
from cyclegan.pipeline import analyse, round_trip, transfer
from cyclegan.take import Transfer

__all__ = ["Analysis", "CycleganError", "Transfer", "analyse", "round_trip", "transfer"]
