"""The web server, which answers in a thread of its own."""

import gc
import sys
import threading
import time

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress import create_server

from workbench.engine.errors import UserError

THREADS = 12
CONNECTIONS = 500
FORM_BYTES = 2**20


def warm_up() -> None:
    """Spares the first visitors the imports, and all of them the collector's walks over what was imported."""
    reverse("start")
    gc.freeze()
    gc.set_threshold(20_000)
    # After each query, a page waits this long for a busy thread to let it go on. The default is 5 ms.
    sys.setswitchinterval(0.001)


class Web:
    def __init__(self, host: str, port: int) -> None:
        if not 0 <= port <= 65535:
            raise UserError(f"--port: {port} is not a port from 1 to 65535.")
        # Waitress takes the client's address and scheme from this proxy, and drops anyone else's claims.
        proxy = {
            "trusted_proxy": settings.PROXY,
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
        try:
            self._server = create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=THREADS,
                connection_limit=CONNECTIONS,
                asyncore_use_poll=True,
                max_request_body_size=settings.UPLOAD_BYTES + FORM_BYTES,
                # Lets a page's work learn that the browser no longer waits for it.
                channel_request_lookahead=1,
                **(proxy if settings.PROXY else {}),
            )
        except OSError as error:
            raise UserError(
                f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
            ) from None
        self.address = f"http://{f'[{host}]' if ':' in host else host}:{self._server.effective_port}"

    def start(self) -> None:
        threading.Thread(target=self._server.run, daemon=True).start()

    def finish(self, seconds: float) -> None:
        """Takes no new connection, and waits for the answers that are under way."""
        server, deadline = self._server, time.monotonic() + seconds
        server.trigger.pull_trigger(lambda: (server.del_channel(), server.socket.close()))
        while time.monotonic() < deadline and any(
            channel.request or channel.requests or channel.total_outbufs_len
            for channel in list(server.active_channels.values())
        ):
            time.sleep(0.05)
