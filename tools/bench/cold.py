"""What a first run feels: whole processes with an empty code cache, and the baseline tier that they start on."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from contest import Contestant, Figure, Times, contest, expect, geometric_mean, output_of, ratio
from contestants import Chain, Programs

SYNTHESIS = (
    "read_verilog /w/multiplier.v; chparam -set WIDTH {}; "
    "proc; alumacc; maccmap; simplemap; opt -full; aigmap; opt; stat"
)
RUNS = {
    "python, short": ("python.wasm", ["-B", "/w/ledger.py", "10"]),
    "python, long": ("python.wasm", ["-B", "/w/ledger.py", "100000"]),
    "yosys, short": ("yosys.wasm", ["-Q", "-T", "-p", SYNTHESIS.format(4)]),
    "yosys, long": ("yosys.wasm", ["-Q", "-T", "-p", SYNTHESIS.format(64)]),
    "yosys with exceptions, short": ("yosys-exceptions.wasm", ["-Q", "-T", "-p", SYNTHESIS.format(4)]),
    "yosys with exceptions, long": ("yosys-exceptions.wasm", ["-Q", "-T", "-p", SYNTHESIS.format(64)]),
}
RUN_IN_NODE = """
const [folder, ...args] = process.argv.slice(1);
const wasi = new (require("node:wasi").WASI)({version: "preview1", args, preopens: {"/w": folder}, returnOnExit: true});
WebAssembly.instantiate(require("node:fs").readFileSync(args[0]), wasi.getImportObject())
    .then(({instance}) => { process.exitCode = wasi.start(instance); });
"""


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    times: Times  # Of "oribi" and "peer".

    def __str__(self) -> str:
        ours, theirs = (Figure.of(self.times[name]) for name in ("oribi", "peer"))
        return f"| {self.work} | {self.peer} | {ours} | {theirs} | {ratio(self.times, 'peer', 'oribi')} |"


def timed(command: Sequence[object], cache: Path | None, check: Callable[[str], None]) -> float:
    """Milliseconds for a whole process. Without a cache it gets an empty one."""
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        output = output_of(command, {"ORIBI_CACHE_DIR": str(cache or empty)})
        elapsed = time.perf_counter() - start
    check(output)
    return 1e3 * elapsed


def cold_replay(name: str, folder: Path, programs: Programs, rounds: int) -> Row:
    head = json.loads(output_of([programs.oribi, "replay", folder, "--json", "--integrity-hash"], programs.warm))

    def check(output: str) -> None:
        expect(f"the head of {folder}", json.loads(output)["head_id"], head["head_id"])

    def in_spring(runtime: str) -> float:
        result = json.loads(output_of([programs.spring, "replay", folder, runtime, 2]))
        expect(f"the hash of {folder}", result["integrity_hash"], head["integrity_hash"])
        return 1e3 * (float(result["seconds_before"]) + float(result["seconds"]))

    ours = partial(timed, [programs.oribi, "replay", folder, "--json"], None, check)
    # OC would take many minutes to compile thousands of contracts.
    runtimes = ["jit"] if name == "2,000 contracts" else ["jit", "oc"]
    times = contest({"oribi": ours} | {runtime: partial(in_spring, runtime) for runtime in runtimes}, rounds)
    best = min(runtimes, key=lambda runtime: Figure.of(times[runtime]).median)
    return Row(name, f"Spring, {best.upper()}", times | {"peer": times[best]})


def make_contracts_chain(programs: Programs) -> Path:
    folder = programs.scratch / "contracts"
    folder.mkdir()
    output_of([programs.oribi.with_name("oribi-bench-contracts"), folder / "blocks.log", 2000])
    return folder


def program_rows(folder: Path, programs: Programs, rounds: int, compiled: Path | None) -> Iterator[Row]:
    for name, (module, arguments) in RUNS.items():
        if not (folder / module).exists():
            print(f"Skipped {name}: {folder} has no {module}.", file=sys.stderr)
            continue
        node = [programs.node, "--no-warnings", "-e", RUN_IN_NODE, folder, folder / module, *arguments]
        check = partial(expect, f"the output of {name}", wanted=output_of(node))
        ours = [programs.oribi, "run", "--dir", f"{folder}::/w", folder / module, *arguments]
        contestants: dict[str, Contestant] = {"peer": partial(timed, node, None, check)}
        contestants["oribi"] = partial(timed, ours, None, check)
        if compiled:
            output_of([programs.oribi, "compile", folder / module], {"ORIBI_CACHE_DIR": str(compiled)})
            contestants["compiled"] = partial(timed, ours, compiled, check)
        times = contest(contestants, rounds)
        yield Row(name, "Node.js", times)
        if compiled:
            yield Row(f"{name}, after `oribi compile`", "Node.js", times | {"oribi": times["compiled"]})


def baseline_times(chain: Chain, rounds: int) -> Times:
    ours = [chain.programs.oribi, "replay", chain.folder, "--json", "--integrity-hash", "--time-after", chain.after]
    commands = {"oribi": [*ours, "--engine", "baseline"], "peer": chain.in_spring("jit")}
    times = contest({name: partial(chain.replay, command, {}) for name, command in commands.items()}, rounds)
    return {name: [1e3 * seconds for seconds in values] for name, values in times.items()}


def optimising(chain: Chain, rounds: int) -> Row:
    """On one core, the time until the timed blocks is the CPU time of compiling their contracts."""
    one_core: list[object] = ["taskset", "--cpu-list", max(os.sched_getaffinity(0))]
    ours = [*one_core, chain.programs.oribi, "replay", chain.folder, "--engine", "aot", "--to", chain.after]
    contestants: dict[str, Contestant] = {
        "oribi": partial(timed, ours, None, lambda output: None),
        "peer": lambda: 1e3 * chain.replay([*one_core, *chain.in_spring("oc")], {}, "seconds_before"),
    }
    return Row("Optimising the contracts of system, one core", "Spring, OC", contest(contestants, rounds))


def chain_rows(logs: Mapping[str, Path], kernels: Sequence[Path], programs: Programs, rounds: int) -> Iterator[Row]:
    for name, folder in logs.items():
        yield cold_replay(name, folder, programs, rounds)
    if kernels:
        times = geometric_mean([baseline_times(Chain(folder, programs), rounds) for folder in kernels])
        yield Row("Baseline code, kernels", "Spring, JIT", times)
    if "market" in logs:
        yield Row("Baseline code, market", "Spring, JIT", baseline_times(Chain(logs["market"], programs), rounds))
    if "system" in logs:
        yield optimising(Chain(logs["system"], programs), rounds)


def compile_speeds(folder: Path, programs: Programs) -> str:
    tool = programs.oribi.with_name("oribi-bench-baseline")
    speeds = [f"{file.stem} at {output_of([tool, file]).strip()} MB/s" for file in sorted(folder.glob("*.wasm"))]
    return f"On one core the baseline compiler takes {', '.join(speeds)}."
