"""What each tool's files mean."""
