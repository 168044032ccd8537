"""The knowledge base: look-up, vectors, and building one."""
