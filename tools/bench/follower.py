"""`oribi follow` beside a nodeos with OC. Both sync from another nodeos on loopback. Times are milliseconds."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from contest import Figure, Times, contest, expect, output_of, ratio
from contestants import Chain, Programs
from local_node import TOKEN
from nodes import ask, free_port, nodeos_command, running

CHAINS = ("market", "system")
HEADING = "\n| Following | Oribi, ms | nodeos, ms | nodeos ÷ Oribi |\n|---|---|---|---|"
SIDES = ("oribi", "nodeos")


class Followers:
    def __init__(self, programs: Programs, nodeos: Path, genesis: Path, peer_port: int, head_id: str) -> None:
        self.programs = programs
        self.nodeos = nodeos
        self.genesis = genesis
        self.peer_port = peer_port
        self.head_id = head_id
        self.head = int(head_id[:8], 16)

    @contextmanager
    def synced(self, side: str, options: Sequence[object], has_peer: bool = True) -> Iterator[int]:
        """A new node with an empty code cache."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            command: list[object] = ["env", f"ORIBI_CACHE_DIR={folder}/cache"]
            if side == "oribi":
                command += [self.programs.oribi, "follow", "--data-dir", folder]
            else:
                command += [*nodeos_command(self.nodeos, folder, free_port()), "--eos-vm-oc-enable", "all"]
            peer = f"127.0.0.1:{self.peer_port if has_peer else free_port()}"
            command += ["--genesis-json", self.genesis, "--p2p-peer-address", peer, *options]
            with running(command, self.head if has_peer else 1) as port:
                yield port

    def time_sync(self, side: str, mode: str) -> float:
        """Less the time that the node takes to start."""
        def until_ready(has_peer: bool) -> float:
            start = time.perf_counter()
            with self.synced(side, ["--validation-mode", mode], has_peer) as port:
                seconds = time.perf_counter() - start
                if has_peer:
                    expect(f"the head of {side}", ask(port, "get_info")["head_block_id"], self.head_id)
                return seconds

        return 1000 * (until_ready(True) - until_ready(False))

    def serving(self, requests: Mapping[str, str], rounds: int) -> Iterator[tuple[str, Times]]:
        """Times the requests, by their routes, or without any the stream."""
        client = self.programs.oribi.with_name("oribi-bench-node")

        def timed(words: Sequence[object], port: int, scale: float) -> float:
            return scale * float(output_of([client, *words, port]).split()[0])

        with ExitStack() as nodes:
            http, history = {}, {side: free_port() for side in SIDES}
            for side in SIDES:
                options = ["--trace-history", "--chain-state-history", "--state-history-endpoint"]
                plugin = ["--plugin", "eosio::state_history_plugin", "--disable-replay-opts"] * (side == "nodeos")
                http[side] = nodes.enter_context(self.synced(side, [*plugin, *options, f"127.0.0.1:{history[side]}"]))
            # Both go on compiling for a while.
            time.sleep(1 if requests else 10)
            for route, body in requests.items():
                expect(f"Oribi's answer to {route}", ask(http["oribi"], route, body), ask(http["nodeos"], route, body))
                words = ["requests", f"/v1/chain/{route}", body]
                yield f"1,000 of `{route}`", contest({s: partial(timed, words, http[s], 1) for s in SIDES}, rounds)
            if requests:
                return
            stream = ["history", 2, self.head]
            yield "streaming its history", contest({s: partial(timed, stream, history[s], 1e-3) for s in SIDES}, rounds)


@contextmanager
def followers_of(blocks: Path, head_id: str, programs: Programs, nodeos: Path) -> Iterator[Followers]:
    """Starts the nodeos that they sync from."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, port = Path(scratch), free_port()
        shutil.copytree(blocks, folder / "blocks")
        source, genesis = nodeos_command(nodeos, folder, port), folder / "genesis.json"
        subprocess.run([*map(str, source), "--extract-genesis-json", genesis], capture_output=True, check=False)
        followers = Followers(programs, nodeos, genesis, port, head_id)
        with running(source, followers.head):
            yield followers


def row(work: str, times: Times) -> str:
    return f"| {work} | {Figure.of(times['oribi'])} | {Figure.of(times['nodeos'])} | {ratio(times, *SIDES[::-1])} |"


def chain_rows(chain: Chain, nodeos: Path, rounds: int) -> Iterator[str]:
    with followers_of(chain.folder, chain.expected["head_id"], chain.programs, nodeos) as followers:
        for mode in "full", "light":
            contestants = {side: partial(followers.time_sync, side, mode) for side in SIDES}
            yield row(f"{chain.folder.name}, syncing with {mode} validation", contest(contestants, rounds))
        for work, times in followers.serving({}, rounds):
            yield row(f"{chain.folder.name}, {work}", times)


def request_rows(programs: Programs, nodeos: Path, rounds: int) -> Iterator[str]:
    """The recorded chains have no ABIs, so these are on one that `oribi serve` makes."""
    requests = {
        "get_table_rows": '{"json":true,"code":"token","scope":"bob","table":"accounts"}',
        "get_account": '{"account_name":"bob"}',
    }
    with tempfile.TemporaryDirectory() as folder:
        with running([programs.oribi, "serve", "--data-dir", folder], 3) as port:
            output_of([programs.oribi.with_name("oribi-bench-node"), "transfers", TOKEN, port])
            time.sleep(1)
            head_id = ask(port, "get_info")["head_block_id"]
        with followers_of(Path(folder) / "blocks", head_id, programs, nodeos) as followers:
            for work, times in followers.serving(requests, rounds):
                yield row(work, times)
