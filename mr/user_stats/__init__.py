"""Items and mean value for each user, and how both are distributed."""
