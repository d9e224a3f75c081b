"""The scripts that a cluster starts. They import nothing that a worker might lack."""
