"""What the studio preset puts in place of the paper's networks, and adds to its losses."""
