"""The one search, its constraints and its guesses."""
