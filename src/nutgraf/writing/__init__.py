"""From a weighed document to a summary: passages, generation and stand-ins."""
