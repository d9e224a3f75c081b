"""The packaged bootstrap script for the nodes of an EMR cluster."""
