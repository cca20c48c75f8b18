"""Imports what is slow to import, once, and forks a real `workbench` or `gym` for each client: server.py SOCKET."""

import atexit
import gc
import json
import os
import signal
import socket
import sys
import threading
from importlib import import_module
from importlib.metadata import entry_points

# Not the commands' own modules, so that a command that forgets to import one still fails.
SLOW = [
    "typer",
    "workbench.bench",
    "gym.api",
    "sqlalchemy.dialects.sqlite",
    "mcp.server",
    "openai",
    "scipy.special",
    "uvicorn",
]


def end_when_closed(descriptor):
    def watch():
        os.read(descriptor, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def serve(address):
    """Returns only in a forked child, with its client's connection."""
    listener = socket.create_server(address, family=socket.AF_UNIX)
    print("ready", flush=True)
    end_when_closed(0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        client, _ = listener.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return client
        client.close()


def become(client):
    """Takes on the client's streams, folder, environment and arguments."""
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    folder, environment, sys.argv = json.loads(client.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    end_when_closed(client.fileno())


if __name__ == "__main__":
    commands = entry_points(group="console_scripts")
    for name in SLOW:
        import_module(name)
    gc.freeze()
    client, status = serve(sys.argv[1]), 1
    become(client)
    atexit.register(lambda: client.send(bytes([status])))
    try:
        commands[sys.argv[0]].load()()
    except SystemExit as ending:
        status = ending.code or 0
