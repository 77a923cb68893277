"""A CycleGAN run's batches, steps and validation. Its networks and losses are in `cyclegan.gan`."""
