"""From a performance to a score that can be read. Verovio does the engraving."""
