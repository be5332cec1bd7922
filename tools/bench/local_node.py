"""`oribi serve` beside nodeos, both on loopback. Times are microseconds."""

import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from contest import Contestant, Figure, WrongAnswer, contest, output_of, ratio
from contestants import Programs

TOKEN = Path(__file__).parents[2] / "tests/data/token/token.wat"
DEVELOPMENT_KEY = (
    "EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV=KEY:5KQwrPbwdL6PhXujxW37FSSQZ1JiwsST4cqQzDeyXtP79zkvFD3"
)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_for_blocks(port: int) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(200):
        try:
            with opener.open(f"http://127.0.0.1:{port}/v1/chain/get_block", b'{"block_num_or_id":3}'):
                return
        except OSError:
            time.sleep(0.1)
    raise WrongAnswer("a node made no blocks")


def transfers(client: Path, node: Callable[[str], Sequence[object]]) -> float:
    """On a new chain, which `node` keeps in the folder that it is given."""
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        command = [*map(str, node(folder)), "--data-dir", folder, "--http-server-address", f"127.0.0.1:{port}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                wait_for_blocks(port)
                return float(output_of([client, "transfers", TOKEN, port]))
            finally:
                process.terminate()


def compare(programs: Programs, nodeos: Path, rounds: int) -> None:
    def peer(folder: str) -> list[object]:
        producing = ["-e", "-p", "eosio", "--signature-provider", DEVELOPMENT_KEY]
        local = ["--config-dir", folder, "--p2p-listen-endpoint", f"127.0.0.1:{free_port()}"]
        tolerant = ["--resource-monitor-not-shutdown-on-threshold-exceeded"]
        return [nodeos, "--plugin", "eosio::chain_api_plugin", *producing, *local, *tolerant]

    client = programs.oribi.with_name("oribi-bench-node")
    contestants: dict[str, Contestant] = {
        "oribi": partial(transfers, client, lambda folder: [programs.oribi, "serve"]),
        "nodeos": partial(transfers, client, peer),
        "marks": lambda: float(output_of([client, "marks", TOKEN])),
    }
    times = contest(contestants, rounds)
    ours, theirs, marks = (Figure.of(times[name]) for name in contestants)
    print("\n| Local node | Oribi, µs | nodeos, µs | nodeos ÷ Oribi |\n|---|---|---|---|")
    print(f"| A signed transfer | {ours} | {theirs} | {ratio(times, 'nodeos', 'oribi')} |")
    print(f"| A mark and its revert, with a million rows | {marks} | | |")
