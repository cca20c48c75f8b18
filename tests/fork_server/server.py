"""Imports what is slow to import, once, and forks the real command for each client: server.py SOCKET."""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import sys
import threading
from importlib import import_module
from importlib.metadata import entry_points

# Not what the commands import only when they need it, such as their views, so that one that forgets to still fails.
SLOW = ["workbench.interfaces.cli", "workbench.api", "gym.cli", "gym.api"]
SLOW += ["mcp.server", "openai", "scipy.special", "sqlalchemy.dialects.sqlite", "uvicorn"]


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


def finish():
    """Taking the inherited modules apart would cost more than most commands do."""
    sys.stdout.flush()
    sys.stderr.flush()
    client.send(bytes([status]))
    os._exit(status)


if __name__ == "__main__":
    commands = entry_points(group="console_scripts")
    for name in SLOW:
        import_module(name)
    gc.freeze()
    client, status = serve(sys.argv[1]), 1
    become(client)
    atexit.register(finish)
    try:
        if sys.argv[0] == "python-m":
            runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
        else:
            commands[sys.argv[0]].load()()
        status = 0
    except SystemExit as ending:
        status = ending.code or 0
