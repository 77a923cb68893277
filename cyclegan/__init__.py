"""Symbolic music genre transfer: `cyclegan.transfer("song.mid", to="jazz").save("jazz.mid")`."""

import os

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError
from cyclegan.pipeline import analyse, round_trip, transfer
from cyclegan.take import Transfer

__all__ = ["Analysis", "CycleganError", "Transfer", "analyse", "round_trip", "transfer"]

# OpenMP's threads spin while they wait, on the very cores that they wait for when the machine is busy.
# torch and scikit-learn read these as they load, which nothing above has made them do.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")  # A moment's spin, where it can be had, suits idle cores.
