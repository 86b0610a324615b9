"""One module for each tab of the main screen."""
