"""Open the port and run the API on it."""

import ipaddress
import logging
import os
import socket

import uvicorn
from fastapi import FastAPI

from maizescan.errors import MaizescanError


def open_port(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise MaizescanError(f"Cannot listen on {host!r}: it is not an address or a known name.") from None
    except OSError as error:
        raise MaizescanError(f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets of its own.
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def run(app: FastAPI, listener: socket.socket) -> None:
    # No access log: a client's address tells where it is.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=10
    )
    server = uvicorn.Server(config)
    # Stopping cancels the requests that are still open, and uvicorn would log each with a traceback.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    server.run([listener])
