"""Files as they come packed."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pyarrow as pa


def as_tar(members):
    with io.BytesIO() as content:
        with tarfile.open(fileobj=content, mode="w") as archive:
            for name, data in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
        return content.getvalue()


def as_zip(members):
    with io.BytesIO() as content:
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return content.getvalue()


PACKINGS = {
    "gzip": gzip.compress,
    "joined gzip": lambda data: gzip.compress(data[:33]) + gzip.compress(data[33:]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: as_zip({"a/rows": data, "README.txt": b"Hello", "__MACOSX/._rows": b"\0"}),
    "tar": lambda data: as_tar({"./rows": data, "./.DS_Store": b"\0"}),
    "tar.gz": lambda data: gzip.compress(as_tar({"rows": data})),
    "gzip in zip in tar": lambda data: as_tar({"z": as_zip({"rows.gz": gzip.compress(data)})}),
}
