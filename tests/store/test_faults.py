"""Networks fail, buckets are missing and access is denied."""

import json
import multiprocessing
import os
import random
import socket
import sys

import pytest

from mr.errors import UsageError
from mr.store import hadoop_config, locate, remote, s3

CONTENT = random.Random(2).randbytes(100_000)


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def assert_all_fail(file, kind, message):
    for use in (file.read_bytes, lambda: file.write_bytes(b"x"), lambda: file.lock("A run")):
        with pytest.raises(kind, match=message) as caught:
            use()
        assert caught.value.filename.startswith(file.url)


@pytest.mark.parametrize("fault", ["busy", "lost", "cut"])
@pytest.mark.parametrize("spared", [0, 1, 2])
def test_transient_faults_are_ridden_out(relayed, fault, spared):
    folder, relay = relayed
    file, buffer = folder / "file", bytearray(50_000)

    def despite_faults(action):
        relay.faults = [None] * spared + [fault] * 2
        return action()

    despite_faults(lambda: file.write_bytes(CONTENT))
    assert despite_faults(file.read_bytes) == CONTENT
    assert despite_faults(lambda: file.read_into(memoryview(buffer), 9)) == len(buffer)
    assert buffer == CONTENT[9:50_009]
    assert despite_faults(file.stat).size == len(CONTENT)
    assert file in despite_faults(lambda: [entry.path for entry in folder.walk()])


def test_a_lock_survives_the_loss_of_any_one_reply(relayed):
    folder, relay = relayed
    (folder / "counted").lock("A run").release()
    for spared in range(len(relay.requests)):
        relay.faults = [None] * spared + ["lost"]
        lock = (folder / str(spared)).lock("A run")
        lock.check()
        lock.release()


def test_a_lasting_fault_is_reported(relayed):
    folder, relay = relayed
    relay.faults = ["busy"] * 1000
    assert_all_fail(folder / "file", OSError, "503")


def test_freshness_needs_no_download(relayed):
    folder, relay = relayed
    (folder / "file").write_bytes(CONTENT)
    [entry] = folder.walk()
    assert entry.path.stat() == entry
    assert entry.path.digest()
    assert relay.bytes_sent < len(CONTENT) / 20


def test_a_reader_never_mixes_two_versions(remote_folder, monkeypatch):
    monkeypatch.setattr(remote, "READ_AHEAD_BYTES", 1000)
    (remote_folder / "file").write_bytes(CONTENT)
    with (remote_folder / "file").open() as reader:
        reader.read(10)
        (remote_folder / "file").write_bytes(CONTENT[::-1])
        with pytest.raises(OSError, match="changed while it was being read"):
            reader.read()


def test_denied_access_on_disk(local_folder):
    def try_as_a_stranger():
        if os.geteuid() == 0:
            os.setuid(65534)
        with pytest.raises(PermissionError):
            (local_folder / "file").read_bytes()
        with pytest.raises(PermissionError):
            (local_folder / "file").write_bytes(b"y")

    (local_folder / "file").write_bytes(b"x")
    os.chmod(local_folder.url, 0)
    child = multiprocessing.get_context("fork").Process(target=try_as_a_stranger)
    child.start()
    child.join()
    os.chmod(local_folder.url, 0o700)
    assert child.exitcode == 0


@pytest.mark.cluster
class TestS3:
    def test_denied_access(self, s3_folder):
        (s3_folder / "file").write_bytes(b"x")
        everything = f"arn:aws:s3:::{s3_folder.authority}/*"
        denial = {"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": everything}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [denial]})
        s3.client().put_bucket_policy(Bucket=s3_folder.authority, Policy=policy)
        assert_all_fail(s3_folder / "file", PermissionError, "denied access")

    def test_missing_bucket(self, aws):
        assert_all_fail(locate("s3://absent/file"), FileNotFoundError, "There is no bucket absent")

    def test_missing_credentials(self, aws, monkeypatch):
        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
        assert_all_fail(locate("s3://bucket/file"), PermissionError, "No AWS credentials")

    def test_missing_boto3_names_its_extra(self, aws, monkeypatch):
        monkeypatch.setitem(sys.modules, "boto3", None)
        with pytest.raises(UsageError, match=r'pip install "\.\[s3\]"'):
            locate("s3://bucket/file").stat()

    def test_large_files_go_in_parts(self, s3_folder, monkeypatch):
        monkeypatch.setattr(s3, "PART_BYTES", 5 << 20)
        (s3_folder / "file").write_bytes(CONTENT * 110)
        (s3_folder / "file").copy_to(s3_folder / "copy")
        assert (s3_folder / "copy").read_bytes() == CONTENT * 110
        assert (s3_folder / "copy").digest() == (s3_folder / "file").digest()
        assert (s3_folder / "file").digest().endswith("-3")

    def test_folder_marks_are_not_files(self, s3_folder):
        for key in ("folder/", "folder/sub/", "folder/sub_$folder$", "folder/file"):
            s3.client().put_object(Bucket=s3_folder.authority, Key=key)
        bucket = locate(f"s3://{s3_folder.authority}/")
        assert [entry.path for entry in bucket.walk()] == [s3_folder / "file"]


@pytest.mark.cluster
class TestHdfs:
    def test_denied_access(self, hdfs_folder, monkeypatch):
        (hdfs_folder / "file").write_bytes(b"x")
        with hdfs_folder._request("PUT", "SETPERMISSION", permission="700"):
            monkeypatch.setenv("HADOOP_USER_NAME", "stranger")
        assert_all_fail(hdfs_folder / "file", PermissionError, "Permission denied: user=stranger")

    def test_a_missing_namenode_says_how_to_name_it(self, closed_port):
        file = locate(f"webhdfs://127.0.0.1:{closed_port}/file")
        assert_all_fail(file, ConnectionError, f"at 127.0.0.1:{closed_port} .* HADOOP_CONF_DIR")

    def test_the_rpc_port_is_not_taken_for_webhdfs(self, hdfs_folder):
        with pytest.raises(OSError, match="not as WebHDFS would"):
            locate(f"web{hdfs_folder}").stat()

    def test_the_second_namenode_takes_over(self, hadoop, hdfs_folder, closed_port, monkeypatch):
        (hdfs_folder / "file").write_bytes(b"x")
        pair = {"service": [f"127.0.0.1:{closed_port}", hadoop.web_address]}
        monkeypatch.setenv(hadoop_config.NAMENODES_VARIABLE, json.dumps(pair))
        assert locate(f"hdfs://service/{hdfs_folder.key}/file").read_bytes() == b"x"

    def test_an_unfinished_copy_is_not_listed(self, hdfs_folder):
        (hdfs_folder / "day.tsv._COPYING_").write_bytes(b"half a li")
        assert list(hdfs_folder.walk()) == []
