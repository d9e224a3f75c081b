"""Jobs on links between names: incoming links and mutual friends."""
