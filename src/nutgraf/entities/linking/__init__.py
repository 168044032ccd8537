"""Choosing the Wikipedia page of each name and concept."""
