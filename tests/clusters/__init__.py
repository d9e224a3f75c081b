"""Real servers on loopback, as pytest plugins, and the tests that run workflows on them."""
