"""The tag audit: which tags an entry should lose, and which it lacks."""
