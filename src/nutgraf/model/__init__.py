"""Backbones, heads, and the checkpoints that they come from."""
