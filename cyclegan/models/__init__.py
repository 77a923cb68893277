"""The networks, their files and the catalogue of models."""
