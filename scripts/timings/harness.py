"""Running a command, measuring it, and printing tables."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
CORPORA = ROOT / "corpora"
BASELINES = ROOT / "scripts" / "baselines"

Word = str | int | Path


@dataclass(frozen=True, order=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def cells(self) -> list[str]:
        return [f"{self.wall:.3f}", f"{self.cpu:.3f}", f"{self.megabytes:.0f}"]


COST = ["wall s", "CPU s", "peak MB"]


@dataclass(frozen=True)
class Bench:
    """Where the programs are, where files may go, and how much to do."""

    build: Path
    scratch: Path
    rows: int
    repeats: int
    specs: Path | None

    def measure(self, *command: Word, allowed: tuple[int, ...] = (0,)) -> Cost:
        """The fastest of several runs. A run of over a few seconds is not repeated."""
        costs = [self.once(*command, allowed=allowed)]
        while len(costs) < self.repeats and costs[0].wall < 4:
            costs.append(self.once(*command, allowed=allowed))
        return min(costs)

    def once(self, *command: Word, allowed: tuple[int, ...] = (0,)) -> Cost:
        said = self.scratch / "said.txt"
        with said.open("w") as out:
            start = time.perf_counter()
            child = subprocess.Popen(
                [str(word) for word in command], stdout=out, stderr=out, cwd=self.scratch
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in allowed:
            sys.exit(f"{' '.join(map(str, command))} exited {child.returncode}:\n{self.said()[-2000:]}")
        kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
        return Cost(wall, usage.ru_utime + usage.ru_stime, kilobytes / 1024)

    def said(self) -> str:
        """What the last command printed."""
        return (self.scratch / "said.txt").read_text(encoding="utf-8")

    def zoracle(self, *args: Word, allowed: tuple[int, ...] = (0,)) -> Cost:
        return self.measure(self.build / "zoracle", *args, allowed=allowed)

    def generate(self, spec: Path, *args: Word) -> Cost:
        """With `--check` on a folder that is not there, nothing is reused from run to run."""
        return self.zoracle("generate", spec, "-o", "absent", "--check", *args, allowed=(1,))

    def example(self, name: str) -> Path:
        return self.build / "examples" / name

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text, encoding="utf-8")
        return self.scratch / name

    def log(self, system: str, rows: int, *options: Word) -> Path:
        path = self.scratch / "log.csv"
        with path.open("w") as out:
            words = [sys.executable, BASELINES / "make_log.py", system, rows, *options]
            subprocess.run([str(word) for word in words], stdout=out, check=True)
        return path


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
