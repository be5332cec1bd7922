"""Starts nodeos and Oribi's nodes on loopback."""

import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from contest import WrongAnswer


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def nodeos_command(nodeos: Path, folder: Path, peer_port: int) -> list[object]:
    local = ["--data-dir", folder, "--config-dir", folder / "config", "--p2p-listen-endpoint", f"127.0.0.1:{peer_port}"]
    tolerant = ["--resource-monitor-not-shutdown-on-threshold-exceeded", "--p2p-max-nodes-per-host", 10]
    return [nodeos, "--plugin", "eosio::chain_api_plugin", *local, *tolerant]


def ask(port: int, route: str, body: str = "") -> Any:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/v1/chain/{route}", body.encode()) as reply:
        return json.load(reply)


@contextmanager
def running(command: Sequence[object], block: int) -> Iterator[int]:
    """Gives the HTTP port of a node once its head has reached a block."""
    port = free_port()
    words = [*map(str, command), "--http-server-address", f"127.0.0.1:{port}"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline, head = time.monotonic() + 90, 0
            while head < block:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise WrongAnswer(f"{' '.join(words)} got to block {head} of {block}")
                time.sleep(0.005)
                with suppress(OSError):
                    head = ask(port, "get_info")["head_block_num"]
            yield port
        finally:
            process.terminate()
