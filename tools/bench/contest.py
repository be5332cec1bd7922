"""Runs contestants in turn, and summarises their times."""

import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

# One run. It raises WrongAnswer rather than give the time of a wrong result.
Contestant = Callable[[], float]
Times = dict[str, list[float]]


class WrongAnswer(Exception):
    pass


def output_of(command: Sequence[object], environment: Mapping[str, str] | None = None) -> str:
    settings = [f"{name}={value}" for name, value in (environment or {}).items()]
    words = [str(word) for word in command]
    done = subprocess.run(["env", *settings, *words], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise WrongAnswer(f"{' '.join(words)} exited with {done.returncode}: {done.stderr.strip()[-500:]}")
    return done.stdout


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise WrongAnswer(f"{what} is {got}, not {wanted}")


def contest(contestants: Mapping[str, Contestant], rounds: int) -> Times:
    """An untimed round checks every answer and warms the caches. The order then rotates."""
    names = list(contestants)
    for name in names:
        contestants[name]()
    times: Times = {name: [] for name in names}
    for turn in range(rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            times[name].append(contestants[name]())
    return times


@dataclass(frozen=True)
class Figure:
    """A median, and the lower and upper quartiles."""

    median: float
    low: float
    high: float

    @staticmethod
    def of(values: Sequence[float]) -> "Figure":
        if len(values) == 1:
            return Figure(values[0], values[0], values[0])
        low, median, high = statistics.quantiles(values, n=4, method="inclusive")
        return Figure(median, low, high)

    def __str__(self) -> str:
        digits = 0 if self.median >= 100 else 1 if self.median >= 10 else 2
        return f"{self.median:.{digits}f} ±{50 * (self.high - self.low) / self.median:.0f}%"


def ratio(times: Times, slower: str, faster: str) -> Figure | None:
    """Round by round, so that a drift of the machine cancels out."""
    if slower not in times or faster not in times:
        return None
    return Figure.of([a / b for a, b in zip(times[slower], times[faster])])


def geometric_mean(contests: Sequence[Times]) -> Times:
    return {
        name: [statistics.geometric_mean(round_) for round_ in zip(*(times[name] for times in contests))]
        for name in contests[0]
    }
