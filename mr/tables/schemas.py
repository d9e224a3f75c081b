"""The tables that workflows read, with the header names that their columns usually have."""

from mr.records import Column, Schema


def _with_ids(names: str) -> list[str]:
    return [f"{name}{ending}" for ending in ("id", "") for name in names.split()]


USER = Column(
    "user", "id", [*_with_ids("user customer listener visitor member"), "username", "uid"]
)
ITEM = Column("item", "id", _with_ids("item artist movie product track song book bookmark"))
_VALUES = ["rating", "value", "plays", "playcount", "weight", "count", "score", "stars"]
TIME = Column("time", "time", ["timestamp", "time", "datetime", "date", "ts"], optional=True)

RATINGS = Schema([USER, ITEM, Column("value", "number", _VALUES), TIME])
PLAYS = Schema([USER, ITEM, Column("value", "count", _VALUES)], spare_columns=1)
NAMES = Schema(
    [
        Column("id", "id", ["id", *ITEM.headers]),
        Column("name", "text", ["name", "title", "artistname", "itemname", "label"]),
    ],
    spare_columns=100,
)
ALIASES = Schema(
    [
        Column("alias", "id", [*_with_ids("alias bad old wrong"), "from"]),
        Column("id", "id", [*_with_ids("good canonical new correct"), "to", "id", *ITEM.headers]),
    ]
)
ID_LIST = Schema([Column("id", "id", ["id", *ITEM.headers])], spare_columns=100)
