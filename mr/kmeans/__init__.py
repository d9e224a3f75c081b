"""K-means: parsing, two MapReduces for a start, one for each iteration, and one for the result."""
