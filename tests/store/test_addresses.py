"""What an address stands for. Nothing here opens a connection."""

import pytest

from mr.errors import UsageError
from mr.store import locate

SINGLE = {"fs.defaultFS": "hdfs://master.test", "dfs.namenode.http-address": "0.0.0.0:50070"}
PAIR = {
    "fs.defaultFS": "hdfs://main",
    "second": "b.test",
    "dfs.namenode.rpc-address.main.a": "a.test:8020",
    "dfs.namenode.rpc-address.main.b": "${second}:8020",
    "dfs.namenode.rpc-address.main2.c": "c.test:8020",
    "dfs.namenode.http-address.main.a": "a.test:1",
    "dfs.namenode.http-address.main.b": "${second}:2",
}


@pytest.fixture
def configure(tmp_path, monkeypatch):
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))

    def write(settings):
        entries = "".join(
            f"<property><name>{name}</name><value>{value}</value></property>"
            for name, value in settings.items()
        )
        (tmp_path / "hdfs-site.xml").write_text(f"<configuration>{entries}</configuration>")

    return write


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("s3n://bucket/a b/", "s3://bucket/a b"),
        ("S3A://bucket/day-?.tsv", "s3://bucket/day-?.tsv"),
        ("s3://bucket/", "s3://bucket"),
        ("hdfs:///data//plays/", "hdfs://master.test/data/plays"),
        ("webhdfs://host.test:1/a/../b", "webhdfs://host.test:1/b"),
    ],
)
def test_an_address_has_one_spelling(configure, address, url):
    configure(SINGLE)
    assert locate(address).url == url


@pytest.mark.parametrize(
    ("settings", "address", "namenodes"),
    [
        (SINGLE, "hdfs:///x", ["master.test:50070"]),
        (SINGLE, "hdfs://master.test:8020/x", ["master.test:50070"]),
        (SINGLE, "hdfs://other.test:8020/x", ["other.test:9870"]),
        (PAIR, "hdfs:///x", ["a.test:1", "b.test:2"]),
        (PAIR, "hdfs://b.test/x", ["b.test:2"]),
        ({}, "webhdfs://host.test/x", ["host.test:9870"]),
    ],
)
def test_the_namenode_is_found_in_the_configuration(configure, settings, address, namenodes):
    configure(settings)
    assert locate(address).namenodes == namenodes


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("hdfs:///data", "Set HADOOP_CONF_DIR"),
        ("webhdfs:///data", "names no NameNode"),
        ("hdfs://host:port/data", "names no NameNode"),
        ("s3:///key", "names no bucket"),
        ("gs://bucket/key", "gs:// addresses are not supported"),
    ],
)
def test_a_wrong_address_is_explained(configure, address, message):
    with pytest.raises(UsageError, match=message):
        locate(address)
