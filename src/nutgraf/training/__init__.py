"""`nutgraf train`: a config, cached data, and a loop that can be killed and resumed."""
