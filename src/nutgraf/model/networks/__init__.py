"""Backbones as PyTorch modules, which can be trained."""
