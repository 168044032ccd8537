"""`nutgraf evaluate`: scores, their uncertainty, and baselines."""
