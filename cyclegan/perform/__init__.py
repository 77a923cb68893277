"""From notes to a performance: feel, players and their channels."""
