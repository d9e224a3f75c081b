"""S3 and EMR's API on moto's server. Nothing here can reach AWS."""

import io
import json
import logging
import os
import re
import secrets
import threading

import pytest

from mr.store import locate, s3
from tests.clusters.emr_harness import EmrHarness
from tests.clusters.needs import needs

REGION = "us-east-1"


class MotoServer:
    def __init__(self):
        from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._moto = DomainDispatcherApplication(create_backend_app)
        self.one_at_a_time = threading.RLock()
        self.emr_calls = []  # (action, request)
        self.s3_calls = []  # (access key, IAM action, bucket or bucket/key)
        self.server = make_server("127.0.0.1", 0, self._serve, threaded=True)
        self.address = f"127.0.0.1:{self.server.port}"
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://{self.address}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def _serve(self, request, respond):
        # On AWS each request is atomic. moto checks a condition and then writes, with no lock.
        with self.one_at_a_time:
            service, _, action = request.get("HTTP_X_AMZ_TARGET", "").partition(".")
            if service == "ElasticMapReduce":
                body = request["wsgi.input"].read(int(request["CONTENT_LENGTH"]))
                request["wsgi.input"] = io.BytesIO(body)
                self.emr_calls.append((action, json.loads(body)))
                if action == "CancelSteps":  # which moto lacks; the harness sees to it
                    respond("200 OK", [("Content-Type", "application/x-amz-json-1.1")])
                    return [b"{}"]
            elif signer := re.search(r"=(\w+)/.*/s3/", request.get("HTTP_AUTHORIZATION", "")):
                self.s3_calls.append((signer[1], _s3_action(request), request["PATH_INFO"][1:]))
            return self._moto(request, respond)


def _s3_action(request):
    method, query = request["REQUEST_METHOD"], request["QUERY_STRING"]
    if "/" in request["PATH_INFO"].strip("/"):
        return {"PUT": "PutObject", "POST": "PutObject", "DELETE": "DeleteObject"}.get(
            method, "GetObject"
        )
    if "list-type" in query:
        return "ListBucket"
    return "DeleteObject" if query.startswith("delete") else f"{method} ?{query}"


@pytest.fixture(scope="session")
def moto_server():
    needs(modules=["boto3", "moto", "flask"])
    moto = MotoServer()
    threading.Thread(target=moto.server.serve_forever, daemon=True).start()
    yield moto
    moto.server.shutdown()


@pytest.fixture
def aws(moto_server, monkeypatch):
    """The server, which is now the only AWS that this process and its children know."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in moto_server.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
    monkeypatch.setenv("MOTO_IAM_LOAD_MANAGED_POLICIES", "true")
    s3._client_of.cache_clear()
    yield moto_server
    s3._client_of.cache_clear()


@pytest.fixture
def s3_folder(aws):
    bucket = f"bucket-{secrets.token_hex(4)}"
    s3.client().create_bucket(Bucket=bucket)
    return locate(f"s3://{bucket}/folder")


@pytest.fixture
def my_bucket(aws):
    """The bucket that the docs name, empty."""
    s3.client().create_bucket(Bucket="my-bucket")
    locate("s3://my-bucket").delete()
    return locate("s3://my-bucket")


@pytest.fixture
def emr(aws, tmp_path):
    """EMR's API, with a harness behind it that runs the steps."""
    with EmrHarness(aws, REGION, tmp_path / "emr-nodes") as harness:
        yield harness
