"""Pages that were viewed together: web logs as rows for the steps of related items."""
