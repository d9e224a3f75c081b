"""Names without case and accents, so that "bjork" finds Björk. search.js does the same."""

import pyarrow.compute as pc

from mr.columns import Texts

# Letters that Unicode does not take apart into a plain letter and an accent.
PLAIN_LETTERS = {
    **{"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th"},
    **{"\N{LATIN SMALL LETTER DOTLESS I}": "i", "ς": "\N{GREEK SMALL LETTER SIGMA}"},
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}


def folded(names: Texts) -> Texts:
    foreign = pc.invert(pc.string_is_ascii(names))
    plain = pc.utf8_lower(pc.utf8_normalize(names.filter(foreign), "NFKD"))
    plain = pc.replace_substring_regex(plain, "[\u0300-\u036f]", "")
    for letter, spelling in PLAIN_LETTERS.items():
        plain = pc.replace_substring(plain, letter, spelling)
    return pc.ascii_trim_whitespace(pc.replace_with_mask(pc.ascii_lower(names), foreign, plain))
