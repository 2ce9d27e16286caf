"""Debian's nats-server with JetStream, alone or as a cluster, on free loopback ports."""

import json
import urllib.request
from pathlib import Path
from typing import Any

from faults.broker import free_port, start_daemon


class NatsServer:
    def __init__(self, folder: Path, name: str, settings: str) -> None:
        folder.mkdir(parents=True)
        self.folder, self.name, self.port, self.monitor = folder, name, free_port(), free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        (folder / "nats-server.conf").write_text(
            f"server_name: {name}\nlisten: 127.0.0.1:{self.port}\n"
            f"http: 127.0.0.1:{self.monitor}\njetstream {{store_dir: store}}\n{settings}\n")
        self.start()

    def start(self) -> None:
        self.process = start_daemon("nats-server", self.folder, "Server is ready")

    def streams(self) -> dict[str, Any]:
        """What it knows of each JetStream stream, by name."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self.monitor}/jsz?streams=true", timeout=20) as reply:
            accounts = json.load(reply).get("account_details", [])
        return {stream["name"]: stream for account in accounts
                for stream in account.get("stream_detail", [])}

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Nats:
    def __init__(self, folder: Path, count: int = 1, settings: str = "") -> None:
        ports = [free_port() for _ in range(count)]
        routes = ", ".join(f"nats://127.0.0.1:{port}" for port in ports)
        self.servers: list[NatsServer] = []
        for number, port in enumerate(ports):
            cluster = f"cluster {{name: test, listen: 127.0.0.1:{port}, routes: [{routes}]}}"
            self.servers.append(NatsServer(folder / f"n{number}", f"n{number}",
                                           f"{settings}\n{cluster if count > 1 else ''}"))
        self.url = ",".join(server.url for server in self.servers)

    def leader_of(self, stream: str) -> NatsServer:
        running = next(server for server in self.servers if server.process.poll() is None)
        name = running.streams()[stream]["cluster"]["leader"]
        return next(server for server in self.servers if server.name == name)

    def kill(self) -> None:
        for server in self.servers:
            server.kill()

    close = kill
