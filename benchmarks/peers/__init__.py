"""The same jobs with other libraries, file to file, as their users would write them."""
