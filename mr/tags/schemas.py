"""The tables that tag workflows read."""

from mr.records import Column, Schema
from mr.tables.schemas import ITEM, USER

# HetRec's files go on with a timestamp, or with up to six columns of date and time.
ASSIGNMENTS = Schema(
    [USER, ITEM, Column("tag", "id", ["tagid", "tag", "tagvalue", "tagname", "keyword", "label"])],
    spare_columns=6,
)
TAG_NAMES = Schema(
    [
        Column("id", "id", ["tagid", "id"]),
        Column("name", "text", ["tagvalue", "value", "tagname", "name", "tag", "label"]),
    ],
    spare_columns=100,
)
