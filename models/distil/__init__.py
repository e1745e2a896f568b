"""How the shipped model is made: teachers label the training text, and the hybrid learns from them."""
