"""`oribi serve` beside nodeos, both on loopback. Times are microseconds."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from contest import Contestant, Figure, contest, output_of, ratio
from contestants import Programs
from nodes import free_port, nodeos_command, running

TOKEN = Path(__file__).parents[2] / "tests/data/token/token.wat"
KEY = "EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV=KEY:5KQwrPbwdL6PhXujxW37FSSQZ1JiwsST4cqQzDeyXtP79zkvFD3"


def transfers(client: Path, node: Callable[[str], Sequence[object]]) -> float:
    """On a new chain. `node` may keep it in the folder that it is given."""
    with tempfile.TemporaryDirectory() as folder, running(node(folder), 3) as port:
        return float(output_of([client, "transfers", TOKEN, port]))


def compare(programs: Programs, nodeos: Path, rounds: int) -> None:
    def peer(folder: str) -> list[object]:
        return [*nodeos_command(nodeos, Path(folder), free_port()), "-e", "-p", "eosio", "--signature-provider", KEY]

    client = programs.oribi.with_name("oribi-bench-node")
    contestants: dict[str, Contestant] = {
        "oribi": partial(transfers, client, lambda folder: [programs.oribi, "serve"]),
        "flushed": partial(transfers, client, lambda folder: [programs.oribi, "serve", "--data-dir", folder]),
        "nodeos": partial(transfers, client, peer),
        "marks": lambda: float(output_of([client, "marks", TOKEN])),
    }
    times = contest(contestants, rounds)
    ours, flushed, theirs, marks = (Figure.of(times[name]) for name in contestants)
    print("\n| Local node | Oribi, µs | nodeos, µs | nodeos ÷ Oribi |\n|---|---|---|---|")
    print(f"| A signed transfer | {ours} | {theirs} | {ratio(times, 'nodeos', 'oribi')} |")
    print(f"| The same with `--data-dir` | {flushed} | {theirs} | {ratio(times, 'nodeos', 'flushed')} |")
    print(f"| A mark and its revert, with a million rows | {marks} | | |")
