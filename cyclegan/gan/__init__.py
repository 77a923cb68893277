"""The paper's system: rolls, networks, losses, and the edits that they make to a song."""
