"""A small HTTPS proxy that serves a loopback port under a path prefix, as nginx would."""

import re
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

CERTIFY = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -keyout key -out cert"
REQUEST_LINE = re.compile(rb"^(GET|POST) (/\S*)")
CHUNK = 1 << 16  # More than a TLS record, so that no bytes wait unseen inside the TLS layer.


@contextmanager
def proxying(port, prefix, folder):
    """Yields the address. A request outside the prefix is sent somewhere that does not exist."""
    subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert", folder / "key")

    def strip_prefix(line):
        method, path = line.groups()
        inside = path.startswith(prefix.encode())
        return method + b" " + (path[len(prefix) :] if inside else b"/outside-the-prefix")

    def relay(connection, *_):
        with (
            suppress(OSError),
            tls.wrap_socket(connection, server_side=True) as browser,
            socket.create_connection(("127.0.0.1", port)) as server,
        ):
            while True:
                source = select.select([browser, server], [], [])[0][0]
                if not (data := source.recv(CHUNK)):
                    return
                if source is browser:
                    server.sendall(REQUEST_LINE.sub(strip_prefix, data))
                else:
                    browser.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{proxy.server_address[1]}{prefix}"
        finally:
            proxy.shutdown()
