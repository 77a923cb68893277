"""The CycleGAN. `paper` is the paper's networks and losses, `objectives` its Equations 1 and 2, `studio` ours."""
