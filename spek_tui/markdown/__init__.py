"""Pure functions of bytes and text."""
