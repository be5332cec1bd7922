"""Replay that writes all three state-history logs, beside Spring with OC writing them."""

import json
import shutil
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from contest import Figure, contest, expect, output_of, ratio
from contestants import Chain, Programs

CHAINS = ["token", "system", "market"]
HEADING = "| Chain | Oribi, ms | OC, ms | OC ÷ Oribi | Oribi's logs, MB | Spring's logs, MB |\n" + "|---" * 6 + "|"


def rows(places: Mapping[str, Path], programs: Programs, driver: Path, rounds: int) -> Iterator[str]:
    logs = programs.scratch / "history"
    sizes: dict[str, float] = {}

    def run(chain: Chain, name: str, command: list[object]) -> float:
        result = json.loads(output_of(command, programs.warm))
        expect(f"the hash of {chain.folder}", result["integrity_hash"], chain.expected["integrity_hash"])
        sizes[name] = sum(file.stat().st_size for file in logs.iterdir()) / 1e6
        shutil.rmtree(logs)
        return 1e3 * float(result["seconds"])

    for name, place in places.items():
        chain = Chain(place, programs)
        options = ["--json", "--integrity-hash", "--time-after", chain.after, "--state-history-dir", logs]
        commands: dict[str, list[object]] = {
            "oribi": [programs.oribi, "replay", place, *options],
            "oc": [driver, place, logs, chain.after],
        }
        times = contest({who: partial(run, chain, who, command) for who, command in commands.items()}, rounds)
        figures = [Figure.of(times["oribi"]), Figure.of(times["oc"]), ratio(times, "oc", "oribi")]
        yield f"| {name} | {' | '.join(map(str, figures))} | {sizes['oribi']:.1f} | {sizes['oc']:.1f} |"
