"""An HTTP relay in front of a real store, which records requests and spoils chosen ones."""

import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Relay(ThreadingHTTPServer):
    """`faults` holds what happens to the next requests, in turn.

    busy: answered 503. lost: carried out, but never answered. cut: the reply breaks off half-way.
    """

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = upstream
        self.address = f"127.0.0.1:{self.server_port}"
        self.faults = []
        self.requests = []
        self.bytes_sent = 0
        self.redirects = {}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        relay, self.close_connection = self.server, True
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        relay.requests.append((self.command, self.path))
        fault = relay.faults.pop(0) if relay.faults else None
        if fault == "busy":
            return self.send_error(503)
        with closing(HTTPConnection(relay.redirects.get(self.path, relay.upstream))) as upstream:
            headers = {name: value for name, value in self.headers.items() if name != "Expect"}
            upstream.request(self.command, self.path, body, headers)
            reply = upstream.getresponse()
            content = reply.read()
        if fault == "lost":
            return None
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name == "Location" and reply.status == 307:  # DataNodes are reached through us too
                place = urlsplit(value)
                relay.redirects[f"{place.path}?{place.query}"] = place.netloc
                value = place._replace(netloc=relay.address).geturl()
            if name.lower() not in ("connection", "transfer-encoding"):
                self.send_header(name, value)
        if reply.getheader("Content-Length") is None:
            self.send_header("Content-Length", len(content))
        self.send_header("Connection", "close")
        self.end_headers()
        relay.bytes_sent += len(content)
        return self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = relay

    def log_message(self, *arguments):
        pass
