"""WASI programs beside their native twins. Times are milliseconds for a whole process."""

from functools import partial
from pathlib import Path

from cold import timed
from contest import Contestant, expect, output_of
from contestants import RUN_IN_NODE, Programs

PEERS = ["v8", "wasmer"]


def find(folder: Path) -> list[Path]:
    """Each NAME.wasm that has a program NAME beside it. Both take no argument, and print the same."""
    return [wasm for wasm in sorted(folder.glob("*.wasm")) if wasm.with_suffix("").is_file()]


def contestants(wasm: Path, programs: Programs) -> dict[str, Contestant]:
    native: list[object] = [wasm.with_suffix("").resolve()]
    check = partial(expect, f"the output of {wasm}", wanted=output_of(native))
    cold: dict[str, list[object]] = {
        "native": native,
        "oribi run": [programs.oribi, "run", wasm],
        "aot": [programs.oribi, "run", "--engine", "aot", wasm],
    }
    if programs.node:
        cold["v8"] = [programs.node, "--no-liftoff", "--no-warnings", "-e", RUN_IN_NODE, wasm]
    if programs.wasmer:
        compiled = programs.scratch / wasm.with_suffix(".wasmu").name
        output_of([programs.wasmer, "compile", "--llvm", wasm, "-o", compiled], programs.warm)
        cold["wasmer"] = [programs.wasmer, "run", compiled]
    all_of_them: dict[str, Contestant] = {name: partial(timed, command, None, check) for name, command in cold.items()}
    return all_of_them | {"compiled": partial(timed, cold["aot"], programs.scratch / "cache", check)}
