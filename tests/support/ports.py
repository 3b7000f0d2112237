"""Loopback ports for programs that must be told their port in advance."""

import socket


def free_port():
    """Left in TIME_WAIT: for a minute the system gives it to no other test, yet a server can bind it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
    return address[1]
