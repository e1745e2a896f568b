"""Text preparation, architectures, training, evaluation, serving and the shipped weights."""
