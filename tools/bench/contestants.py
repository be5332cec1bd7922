"""Who takes part in each workload. Times are microseconds for an action of a chain, or for a run of a kernel."""

import json
import os
import statistics
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from contest import Contestant, expect, output_of

KERNELS = ["hash", "bigint", "sort", "dispatch", "floats", "serialize", "calls", "scan"]
REPEATS = 200

RUN_IN_NODE = """
const wasi = new (require("node:wasi").WASI)({version: "preview1", args: process.argv.slice(1)});
const code = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
wasi.start(new WebAssembly.Instance(code, wasi.getImportObject()));
"""


@dataclass(frozen=True)
class Programs:
    oribi: Path
    earlier: Path | None
    spring: Path | None
    adapter: bool
    wasmer: Path | None
    node: Path | None
    clang: str
    scratch: Path

    @property
    def warm(self) -> dict[str, str]:
        return {"ORIBI_CACHE_DIR": str(self.scratch / "cache"), "WASMER_CACHE_DIR": str(self.scratch / "wasmer")}


class Chain:
    def __init__(self, folder: Path, programs: Programs) -> None:
        self.folder = folder
        self.programs = programs
        self.expected = json.loads((folder / "expected.json").read_text())
        self.after = self.expected["timed_after_block"]
        # Each block has an onblock, which is not the work that the chain is about.
        self.actions = self.expected["timed_actions"]
        self.transactions = self.actions - (self.expected["head"] - self.after)

    def replay(self, command: list[object], environment: dict[str, str], field: str = "seconds") -> float:
        result = json.loads(output_of(command, environment))
        expect(f"the hash of {self.folder}", result["integrity_hash"], self.expected["integrity_hash"])
        expect(f"the count of actions in {self.folder}", result["actions"], self.actions)
        expect(f"the count of interpreted actions in {self.folder}", result.get("interpreted_actions", 0), 0)
        return float(result[field])

    def in_spring(self, runtime: str) -> list[object]:
        return [self.programs.spring, "replay", self.folder, runtime, self.after]

    def contestants(self, per: int, variants: bool) -> dict[str, Contestant]:
        """With `variants`, also on one core, metered and without wrgsbase. A large state loads too slowly for those."""
        programs = self.programs
        options = ["--json", "--integrity-hash", "--time-after", self.after]
        if (snapshot := self.folder / "snapshot.bin").exists():
            options += ["--snapshot", snapshot]
        commands: dict[str, list[object]] = {"oribi": [programs.oribi, "replay", self.folder, *options]}
        if programs.spring:
            commands["oc"] = self.in_spring("oc")
        if variants and not snapshot.exists():
            one_core = ["taskset", "--cpu-list", max(os.sched_getaffinity(0))]
            commands |= {f"{name}, one core": one_core + command for name, command in commands.items()}
            commands["metered"] = [*commands["oribi"], "--fuel"]
            commands["arch_prctl"] = ["env", "ORIBI_DISABLE_FSGSBASE=1", *commands["oribi"]]
        if programs.earlier:
            commands["earlier"] = [programs.earlier, *commands["oribi"][1:]]
        if programs.adapter and not snapshot.exists():
            commands["adapter"] = self.in_spring("oribi")

        # Chains share contracts, and the cache would keep code that was optimised for another.
        cache = {"ORIBI_CACHE_DIR": str(programs.scratch / f"cache-{self.folder.name}")}

        def run(command: list[object]) -> float:
            # Oribi's run of a chain is so short that the end of the peer before it can still slow it down.
            runs = 3 if variants and programs.spring not in command and not snapshot.exists() else 1
            return 1e6 * statistics.median(self.replay(command, cache) for _ in range(runs)) / per

        return {name: partial(run, command) for name, command in commands.items()}


class Kernels:
    """The kernels as a native program and as a WASI one."""

    def __init__(self, source: Path, programs: Programs) -> None:
        self.programs = programs
        native, wasm = programs.scratch / "kernels", programs.scratch / "kernels.wasm"
        common = [programs.clang, "-O3", "-ffp-contract=off", "-fno-math-errno", source, "-o"]
        output_of([*common, native, "-march=native"])
        output_of([*common, wasm, "--target=wasm32-wasi", "-mcpu=mvp", "--no-wasm-opt"])
        self.commands: dict[str, list[object]] = {"native": [native]}
        # A run is too short for the default engine to reach optimised code, which is what the peers are given.
        self.commands["oribi run"] = [programs.oribi, "run", "--engine", "aot", wasm]
        if programs.wasmer:
            self.commands["wasmer"] = [programs.wasmer, "run", "--llvm", wasm, "--"]
        if programs.node:
            self.commands["v8"] = [programs.node, "--no-liftoff", "--no-warnings", "-e", RUN_IN_NODE, wasm]

    def contestants(self, kernel: str) -> dict[str, Contestant]:
        arguments = [KERNELS.index(kernel), REPEATS]
        answer = output_of([*self.commands["native"], *arguments]).split()[0]

        def run(name: str) -> float:
            total, micros, _ = output_of([*self.commands[name], *arguments], self.programs.warm).split()
            expect(f"the sum of {kernel} from {name}", total, answer)
            return float(micros)

        return {name: partial(run, name) for name in self.commands}
