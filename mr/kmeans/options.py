"""What a user can say about a file of points."""

from mr.records import record


@record
class PointOptions:
    """An empty field is worked out from the file. A column is a name, or a number from 1."""

    separator: str = ""
    decimal: str = ""
    columns: str = ""  # with commas between them, and ranges such as 2-5
    id: str = ""
