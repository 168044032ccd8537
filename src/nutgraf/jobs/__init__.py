"""One task over many texts: their inputs, the workers, and an output that survives a kill."""
