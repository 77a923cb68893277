"""What all networks are built from and run on."""
