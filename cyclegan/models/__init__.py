"""CycleGAN models as files: their cards, finding them and loading them."""
