"""The results of runs, kept in a file so that a slow peer need be measured only once."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean

from harness.workload import HOWDAH, Workload


@dataclass
class Timing:
    seconds: float
    peak_bytes: int
    problem: str = ""  # why it does not count: an error, or an answer unlike the others'


@dataclass
class Comparison:
    """howdah against one peer, over the cases that both got right. Times are geometric means."""

    peer: str
    cases: int
    ours: float
    theirs: float
    our_peak: int
    their_peak: int
    worst_case: str
    worst_ratio: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


@dataclass
class Result:
    """The timings of one workload, by engine and then by case."""

    title: str
    timings: dict[str, dict[str, Timing]] = field(default_factory=dict)

    def compare(self, peer: str) -> Comparison | None:
        ours, theirs = self.timings.get(HOWDAH, {}), self.timings[peer]
        both = [c for c in ours if c in theirs and not ours[c].problem and not theirs[c].problem]
        if not both:
            return None
        worst = min(both, key=lambda c: theirs[c].seconds / ours[c].seconds)
        return Comparison(
            peer,
            len(both),
            geometric_mean([ours[c].seconds for c in both]),
            geometric_mean([theirs[c].seconds for c in both]),
            max(ours[c].peak_bytes for c in both),
            max(theirs[c].peak_bytes for c in both),
            worst,
            theirs[worst].seconds / ours[worst].seconds,
        )

    def comparisons(self) -> list[Comparison]:
        """Returns one for each peer, the fastest first."""
        found = [self.compare(engine) for engine in self.timings if engine != HOWDAH]
        return sorted((c for c in found if c), key=lambda c: c.ratio)


@dataclass
class Results:
    workloads: dict[str, Result] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def load(path: Path) -> "Results":
        if not path.exists():
            return Results()
        saved = json.loads(path.read_text())
        results = Results(versions=saved["versions"])
        for name, workload in saved["workloads"].items():
            timings = {e: {c: Timing(**t) for c, t in cases.items()} for e, cases in workload["timings"].items()}
            results.workloads[name] = Result(workload["title"], timings)
        return results

    def add(self, workload: Workload, engine: str, timings: dict[str, Timing], versions: dict[str, str]) -> None:
        """Replaces the given timings, and keeps the others."""
        result = self.workloads.setdefault(workload.name, Result(workload.title))
        result.title = workload.title
        result.timings.setdefault(engine, {}).update(timings)
        self.versions |= versions

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps(asdict(self), indent=1))
        draft.replace(path)
