"""`oribi follow` beside a nodeos with OC. Both sync from another nodeos on loopback. Times are milliseconds."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from contest import Figure, Times, contest, expect, output_of, ratio
from contestants import Chain
from nodes import ask, free_port, nodeos_command, running

CHAINS = ("market", "system")
HEADING = "\n| Following | Oribi, ms | nodeos, ms | nodeos ÷ Oribi |\n|---|---|---|---|"
SIDES = ("oribi", "nodeos")


class Followers:
    def __init__(self, chain: Chain, nodeos: Path, genesis: Path, peer_port: int) -> None:
        self.chain = chain
        self.nodeos = nodeos
        self.genesis = genesis
        self.peer_port = peer_port
        self.head = int(chain.expected["head"])

    @contextmanager
    def synced(self, side: str, options: Sequence[object], has_peer: bool = True) -> Iterator[int]:
        """A new node with an empty code cache."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            command: list[object] = ["env", f"ORIBI_CACHE_DIR={folder}/cache"]
            if side == "oribi":
                command += [self.chain.programs.oribi, "follow", "--data-dir", folder]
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
                    expect(f"the head of {side}", ask(port, "get_info")["head_block_id"], self.chain.expected["head_id"])
                return seconds

        return 1000 * (until_ready(True) - until_ready(False))

    def serving(self, rounds: int) -> Iterator[tuple[str, Times]]:
        client = self.chain.programs.oribi.with_name("oribi-bench-node")

        def timed(words: Sequence[object], port: int, scale: float) -> float:
            return scale * float(output_of([client, *words, port]).split()[0])

        with ExitStack() as nodes:
            http, history = {}, {side: free_port() for side in SIDES}
            for side in SIDES:
                options = ["--trace-history", "--chain-state-history", "--state-history-endpoint"]
                plugin = ["--plugin", "eosio::state_history_plugin", "--disable-replay-opts"] * (side == "nodeos")
                http[side] = nodes.enter_context(self.synced(side, [*plugin, *options, f"127.0.0.1:{history[side]}"]))
            # Both go on compiling for a while.
            time.sleep(15)
            scopes = ask(http["nodeos"], "get_table_by_scope", '{"code":"eosio.token","table":"accounts"}')
            owner = scopes["rows"][-1]["scope"]
            rows = {"json": True, "code": "eosio.token", "scope": owner, "table": "accounts"}
            for route, body in ("get_table_rows", json.dumps(rows)), ("get_account", f'{{"account_name":"{owner}"}}'):
                expect(f"Oribi's answer to {route}", ask(http["oribi"], route, body), ask(http["nodeos"], route, body))
                words = ["requests", f"/v1/chain/{route}", body]
                yield f"1,000 of `{route}`", contest({s: partial(timed, words, http[s], 1) for s in SIDES}, rounds)
            stream = ["history", 2, self.head]
            yield "streaming its history", contest({s: partial(timed, stream, history[s], 1e-3) for s in SIDES}, rounds)


def rows(chain: Chain, nodeos: Path, rounds: int) -> Iterator[str]:
    def row(work: str, times: Times) -> str:
        figures = f"{Figure.of(times['oribi'])} | {Figure.of(times['nodeos'])} | {ratio(times, 'nodeos', 'oribi')}"
        return f"| {chain.folder.name}, {work} | {figures} |"

    with tempfile.TemporaryDirectory() as scratch:
        folder, port = Path(scratch), free_port()
        shutil.copytree(chain.folder, folder / "blocks")
        source, genesis = nodeos_command(nodeos, folder, port), folder / "genesis.json"
        subprocess.run([*map(str, source), "--extract-genesis-json", genesis], capture_output=True, check=False)
        followers = Followers(chain, nodeos, genesis, port)
        with running(source, followers.head):
            for mode in "full", "light":
                contestants = {side: partial(followers.time_sync, side, mode) for side in SIDES}
                yield row(f"syncing with {mode} validation", contest(contestants, rounds))
            for work, times in followers.serving(rounds):
                yield row(work, times)
