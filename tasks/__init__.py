"""Luigi tasks: what each requires, freshness, publication and the choice of runner."""
