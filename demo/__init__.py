"""The Gradio page: a module per tab, over `cyclegan.transfer` and the `train` command."""
