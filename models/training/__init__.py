"""Training: from labelled rows to a saved model. It needs the `train` extra."""
