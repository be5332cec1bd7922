"""The speeds that Oribi aims at, beside what one run of the benchmark has measured."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from contest import Figure, Times, ratio

HEADING = "| Work | Against | Measured | Target | |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Target:
    work: str
    against: str
    bound: float
    is_speed: bool  # The figure is how many times as fast Oribi is. Otherwise it is Oribi's share of the other's time.


OC = "Spring with OC"
TARGETS = {
    "market": Target("market, warm", OC, 6.5, True),
    "system": Target("system, warm", OC, 5.5, True),
    "evm": Target("evm, warm", OC, 3.5, True),
    "metered market": Target("market, warm and metered", "Oribi without fuel", 1.15, False),
    "dispatch": Target("The `dispatch` kernel", OC, 1.5, True),
    "sort": Target("The `sort` kernel", OC, 2, True),
    "telos": Target("telos, cold", "Spring's JIT, less its start", 2, True),
    "twins": Target("Programs with twins, cold: geometric mean", "Native code", 1.3, False),
    "each twin": Target("The same: the worst", "The better of V8 and wasmer", 1.1, False),
    "aot": Target("The same: the worst", "`--engine aot`, compiling included", 1.1, False),
    "python, long": Target("python, long, cold", "Node.js", 0.7, False),
    "yosys, long": Target("yosys, long, cold", "Node.js", 0.6, False),
    "earlier": Target("Chains and kernels, warm: the worst", "`--earlier`", 1, False),
}


@dataclass
class Scores:
    """Keeps the worst figure for each target."""

    worst: dict[str, tuple[Figure, str]] = field(default_factory=dict)

    def add(self, name: str, times: Times, ours: str, theirs: str, subject: str = "") -> None:
        if (target := TARGETS.get(name)) is None:
            return
        figure = ratio(times, theirs, ours) if target.is_speed else ratio(times, ours, theirs)
        if figure and (name not in self.worst or (figure.median < self.worst[name][0].median) == target.is_speed):
            self.worst[name] = (figure, subject)

    def add_warm(self, rows: Mapping[str, Times]) -> None:
        for name, times in rows.items():
            self.add(name, times, "oribi", "oc")
            self.add(f"metered {name}", times, "metered", "oribi")
            self.add("earlier", times, "oribi", "earlier", name)

    def rows(self) -> Iterator[str]:
        for name, target in TARGETS.items():
            if name not in self.worst:
                continue
            figure, subject = self.worst[name]
            is_met = figure.median >= target.bound if target.is_speed else figure.median <= target.bound
            work = f"{target.work}, {subject}" if subject else target.work
            measured = f"{figure} times as fast" if target.is_speed else f"{figure} of its time"
            yield f"| {work} | {target.against} | {measured} | {target.bound:g} | {'met' if is_met else 'missed'} |"
