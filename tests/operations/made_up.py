"""Publishing any Arrow tables as if a workflow had made them."""

import dataclasses
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mr.records import FORMAT_VERSION
from mr.store import locate
from tasks.history import new_record
from tasks.state import Places, locked, save
from tasks.versions import Version, move_pointer


def publish_tables(out, tables, workflow="RelatedItems"):
    places, sizes = Places(locate(out), workflow), {}
    run = new_record(places, keep=1)
    for name, table in tables.items():
        with (places.versions / run.id / f"{name}.parquet").create(durable=False) as file:
            with closing(pq.ParquetWriter(file, table.schema, store_schema=False)) as writer:
                writer.write_table(table, 1 << 17)
            sizes[f"{name}.parquet"] = file.tell()
    known = {"format": FORMAT_VERSION, "id": run.id, "workflow": workflow, "results": sizes}
    version = Version(**{field.name: {} for field in dataclasses.fields(Version)} | known)
    save(version.folder(places) / "version.json", version)
    with locked(places, "A test") as lock:
        move_pointer(places, version, lock)
    return version.folder(places)


def lists_table(rows, seed=1):
    """In the shape of related items, 25 to a list."""
    rng, items = np.random.default_rng(seed), -(-rows // 25)
    ids = pa.array(sorted(str(1_000_000 + 7 * item) for item in range(items)))
    names = pa.array([f"The artist number {item}" for item in range(items)])
    others = rng.integers(0, items, rows)
    return pa.table(
        {
            "item": ids.take(np.arange(rows) // 25),
            "related_item": ids.take(others),
            "score": rng.random(rows),
            "common_users": rng.integers(20, 5000, rows),
            "name": names.take(others),
        }
    )
