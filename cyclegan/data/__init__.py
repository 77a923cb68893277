"""Music to train on: the corpus, labelled sets and users' folders."""
