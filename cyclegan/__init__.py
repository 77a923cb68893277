"""Symbolic music genre transfer: `cyclegan.transfer("song.mid", to="jazz").save("jazz.mid")`."""

import os

from cyclegan.analysis.analysis import Analysis
from cyclegan.errors import CycleganError
from cyclegan.pipeline import analyse, round_trip, transfer
from cyclegan.take import Transfer

__all__ = ["Analysis", "CycleganError", "Transfer", "analyse", "round_trip", "transfer"]

# OpenMP's threads spin while they wait, on the very cores that they wait for when the machine is busy.
# torch and scikit-learn read this as they load, which nothing above has made them do.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
