"""A kernel each for three features of WebAssembly 3.0. Times are milliseconds."""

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
    flags: list[str]
    steps: int
    answer: int


EXCEPTIONS = ["-fwasm-exceptions", "-mllvm", "-wasm-use-legacy-eh=false"]
KERNELS = {
    "throwing": Kernel(["--target=wasm32", *EXCEPTIONS], 500_000, -1343304750),
    "tail_calls": Kernel(["--target=wasm32", "-mtail-call"], 3_000_000, 869787812),
    "memory64": Kernel(["--target=wasm64"], 30_000, -1814969810),
}


def contestants(name: str, programs: Programs) -> dict[str, Contestant]:
    kernel, wasm = KERNELS[name], programs.scratch / f"{name}.wasm"
    bare = ["-std=c++20", "-O2", "-nostdlib", "--no-wasm-opt", "-Wl,--no-entry"]
    output_of([programs.clang, *bare, *kernel.flags, SOURCES / f"{name}.cpp", "-o", wasm])
    commands: dict[str, list[object]] = {
        "oribi run": [programs.oribi, "run", "--engine", "aot", "--invoke", "run", wasm]
    }
    if programs.node:
        commands["v8"] = [programs.node, "--no-liftoff", "-e", RUN_IN_NODE, wasm]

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
