"""All that runs on a worker: jobs, kernels, input formats and the store."""
