"""The papers' heads as PyTorch modules, each written once for training and for the search."""
