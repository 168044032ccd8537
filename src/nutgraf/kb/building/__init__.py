"""`nutgraf kb build`: a dump or tables go into a staging database, and that into an index."""
