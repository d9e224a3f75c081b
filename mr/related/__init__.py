"""Related items: item counts, user postings, pair similarities, top related."""
