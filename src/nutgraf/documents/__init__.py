"""Texts and tables in and out; sentences and words with offsets."""
