"""What the evaluations share: their published table, its chart and its summary."""
