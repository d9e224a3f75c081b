"""The tables that workflows read, with the header names that their columns usually have.

Where a header has several of a column's names, the first in its list wins.
"""

from mr.records import Column, Schema


def _with_ids(names: str) -> list[str]:
    return [f"{name}{ending}" for name in names.split() for ending in ("id", "")]


_USERS = "user customer listener visitor member reviewer client buyer reader uid username"
_ITEMS = "item artist movie product track song book bookmark article album film game video business"
_ITEM_NAMES = "isbn asin sku stockcode iid itemname artistname productname"
_VALUES = "rating value plays playcount weight count score stars listens quantity qty overall"
_TIMES = "timestamp time datetime date ts createdat ratedat updatedat unixreviewtime"

USER = Column("user", "id", _with_ids(f"{_USERS} account session"))
ITEM = Column("item", "id", _with_ids(_ITEMS) + _ITEM_NAMES.split())
TIME = Column("time", "time", _TIMES.split(), optional=True)

RATINGS = Schema([USER, ITEM, Column("value", "number", _VALUES.split(), optional=True), TIME])
PLAYS = Schema([USER, ITEM, Column("value", "count", _VALUES.split(), optional=True)])
NAMES = Schema(
    [
        Column("id", "id", ["id", *ITEM.headers]),
        Column("name", "text", ["name", "title", "artistname", "itemname", "productname", "label"]),
    ],
    spare_columns=100,
)
ALIASES = Schema(
    [
        Column("alias", "id", [*_with_ids("alias bad old wrong"), "from"]),
        Column("id", "id", [*_with_ids("good canonical new correct"), "to", "id", *ITEM.headers]),
    ]
)
ID_LIST = Schema([Column("id", "id", ["id", *ITEM.headers])], spare_columns=100, strict=True)
