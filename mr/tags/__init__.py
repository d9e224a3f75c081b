"""Recommending items from (user, item, tag) assignments."""
