"""Debian's mosquitto, on a free loopback port."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

TURNS = itertools.count()


def free_port() -> int:
    """Below those that the kernel hands out, so that nothing takes it during a restart."""
    while True:
        port = 10000 + os.getpid() % 200 * 100 + next(TURNS) % 100
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", port))
            return port


def start_daemon(name: str, folder: Path, ready: str) -> "subprocess.Popen[bytes]":
    """Runs it on NAME.conf in the folder, until its log there says that it is ready."""
    program = shutil.which(name) or f"/usr/sbin/{name}"
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([program, "-c", f"{name}.conf"], cwd=folder, stderr=log)
    while ready not in (text := (folder / "log").read_text()):
        if process.poll() is not None:
            raise RuntimeError(text)
        time.sleep(0.01)
    return process


class Broker:
    def __init__(self, folder: Path, settings: str = "") -> None:
        folder.mkdir()
        self.folder, self.port = folder, free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        (folder / "mosquitto.conf").write_text(
            f"user root\nlistener {self.port} 127.0.0.1\nallow_anonymous true\n{settings}\n")
        self.start()

    def start(self) -> None:
        self.process = start_daemon("mosquitto", self.folder, " running")

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def publish(self, topic: str, message: str | bytes, *options: str) -> None:
        subprocess.run(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(self.port), "-t", topic,
                        "-q", "1", "-s", *options], check=True, timeout=20,
                       input=message.encode() if isinstance(message, str) else message)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    close = kill
