"""Installed under a command's name, it has the server beside it run that command, and ends as it ends."""

import json
import os
import socket
import sys

folder, name = os.path.split(sys.argv[0])
with socket.socket(socket.AF_UNIX) as server:
    server.connect(f"{folder}/socket")
    socket.send_fds(server, [b"!"], [0, 1, 2])
    server.sendall(json.dumps([os.getcwd(), dict(os.environ), [name, *sys.argv[1:]]]).encode() + b"\n")  # noqa: PTH109
    status = server.makefile("rb").read()
sys.exit(status[0] if status else f"{name} died without an exit status.")
