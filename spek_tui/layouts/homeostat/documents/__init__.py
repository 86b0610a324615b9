"""Reference documents: their sections, the damage they suffer, and the ways to change them."""
