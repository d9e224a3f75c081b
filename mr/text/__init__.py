"""Jobs on lines of text: word counts, top terms, important tokens and pseudo-synonyms."""
