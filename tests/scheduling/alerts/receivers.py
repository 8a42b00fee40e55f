"""A mail server and a web server on loopback, which keep what they are sent."""

import email
import email.policy
import hmac
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from aiosmtpd.controller import Controller

from tests.live.site import free_port


class Mailbox:
    def __init__(self):
        self.port, self.mails, self.answer = free_port(), [], "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.answer


@contextmanager
def mail_server():
    mailbox = Mailbox()
    server = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="localhost", ready_timeout=60)
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls.append((self.path, self.headers, body))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass


@contextmanager
def web_server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.status = [], 204
        server.url = f"http://127.0.0.1:{server.server_port}/hook?team=data"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def verified(call, secret):
    _, headers, body = call
    digest = hmac.new(secret.encode(), headers["Tagloom-Timestamp"].encode() + b"." + body, "sha256")
    assert headers["Tagloom-Signature"] == f"sha256={digest.hexdigest()}"
    return json.loads(body)
