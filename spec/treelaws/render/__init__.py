"""Text, working, reports and pictures: all the wording."""
