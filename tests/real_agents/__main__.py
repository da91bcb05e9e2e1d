"""Runs the checks in a network that has only loopback, so that no program can reach its maker."""

import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1

if "--isolated" not in sys.argv:
    from memory_ops.embedding.make import make_embedder
    from memory_ops.memories.generations import dimensions_of
    from memory_ops.settings.embedding import EmbeddingSettings

    dimensions_of(make_embedder(EmbeddingSettings()))  # downloads the model while it still can
    again = [sys.executable, "-m", "tests.real_agents", "--isolated", *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "--map-root-user", "--net", *again])

with socket.socket() as any_socket:
    fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
options = [argument for argument in sys.argv[1:] if argument != "--isolated"]
checks = str(Path(__file__).with_name("checks.py"))
os.execv(sys.executable, [sys.executable, "-m", "pytest", checks, *options])
