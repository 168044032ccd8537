"""Who and what a text is about: mentions, entities and their salience."""
