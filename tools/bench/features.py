"""Kernels for the features of WebAssembly 3.0. Times are milliseconds."""

import math
import os
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from contest import Contestant, expect, output_of
from contestants import Programs

SOURCES = Path(__file__).with_name("wasm3")
RUN_IN_NODE = """
const code = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
console.log(String(new WebAssembly.Instance(code).exports.run(Number(process.argv[2]))));
"""


@dataclass(frozen=True)
class Kernel:
    steps: int
    answer: int
    # No C++ compiler emits structs or arrays, so a kernel without flags is stored assembled, beside its text.
    flags: list[str] | None = None


EXCEPTIONS = ["-fwasm-exceptions", "-mllvm", "-wasm-use-legacy-eh=false"]
KERNELS = {
    "throwing": Kernel(500_000, -1343304750, ["--target=wasm32", *EXCEPTIONS]),
    "tail_calls": Kernel(3_000_000, 869787812, ["--target=wasm32", "-mtail-call"]),
    "memory64": Kernel(30_000, -1814969810, ["--target=wasm64"]),
    "short_lived": Kernel(20_000, -1236366515),
    "large_tree": Kernel(500_000, -1900769358),
    "virtual_calls": Kernel(50_000, -445125830),
}

TREE_BYTES = ((1 << 22) - 1) * 16
NODES_IN_A_STEP = 63
MEMORY_HEADING = "| Allocations | Live data, MB | Peak memory, MB | Peak ÷ live |\n|---|---|---|---|"


def module_of(name: str, programs: Programs) -> Path:
    flags = KERNELS[name].flags
    if flags is None:
        return SOURCES / f"{name}.wasm"
    wasm = programs.scratch / f"{name}.wasm"
    bare = ["-std=c++20", "-O2", "-nostdlib", "--no-wasm-opt", "-Wl,--no-entry"]
    output_of([programs.clang, *bare, *flags, SOURCES / f"{name}.cpp", "-o", wasm])
    return wasm


def oribi_command(wasm: Path, programs: Programs) -> list[object]:
    return [programs.oribi, "run", "--engine", "aot", "--invoke", "run", wasm]


def memory_row(allocations: int, programs: Programs) -> str:
    """The peak is that of the whole process, in which every node that dies has been old."""
    command = oribi_command(module_of("large_tree", programs), programs)
    output_of([*command, 0], programs.warm)
    words = [str(word) for word in [*command, math.ceil(allocations / NODES_IN_A_STEP)]]
    with subprocess.Popen(words, env=os.environ | programs.warm, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    expect("the status of large_tree", status, 0)
    peak = 1024 * usage.ru_maxrss
    return f"| {allocations:,} | {TREE_BYTES / 1e6:.0f} | {peak / 1e6:.0f} | {peak / TREE_BYTES:.2f} |"


def contestants(name: str, programs: Programs) -> dict[str, Contestant]:
    kernel, wasm = KERNELS[name], module_of(name, programs)
    commands = {"oribi run": oribi_command(wasm, programs)}
    if programs.node:
        commands["v8"] = [programs.node, "--no-liftoff", "-e", RUN_IN_NODE, wasm]
        # Only this way does V8 learn the targets of calls, and inline them.
        commands["v8, tiered"] = [programs.node, "-e", RUN_IN_NODE, wasm]

    def timed(who: str, steps: int) -> tuple[float, str]:
        start = time.perf_counter()
        output = output_of([*commands[who], steps], programs.warm)
        return 1e3 * (time.perf_counter() - start), output.strip()

    def run(who: str) -> float:
        """A process that takes no steps shows what starting costs, which is left out."""
        idle, _ = timed(who, 0)
        busy, answer = timed(who, kernel.steps)
        expect(f"the answer of {name} from {who}", answer, str(kernel.answer))
        return busy - idle

    return {who: partial(run, who) for who in commands}
