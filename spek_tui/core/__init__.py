"""The model and its rules. Nothing here knows a layout, a disk format or a terminal."""
