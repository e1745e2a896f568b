"""The image and the local stack."""
