"""A folder of specs with its index, and how a section's results are counted."""

import csv
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

# No run on one spec may take longer, in seconds.
TIME_LIMIT = 120


@dataclass(frozen=True)
class Entry:
    """A row of the index."""

    name: str
    path: Path
    expect: str


@dataclass(frozen=True)
class Corpus:
    """The specs, and the binary to try on them."""

    binary: Path
    entries: tuple[Entry, ...]

    def run(self, *args: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Past the time limit, the exit code is 124."""
        command = [self.binary, *args]
        try:
            return subprocess.run(
                command, input=stdin, capture_output=True, encoding="utf-8", check=False, timeout=TIME_LIMIT
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 124, "", f"stopped after {TIME_LIMIT} s")

    def expecting(self, expect: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.expect.startswith(expect)]


@dataclass
class Tally:
    """How one section went. Unless it is strict, its exceptions are for a reader to judge."""

    title: str
    strict: bool = True
    total: int = 0
    exceptions: list[str] = field(default_factory=list)

    def record(self, what: str, exception: str | None) -> None:
        self.total += 1
        if exception is not None:
            self.exceptions.append(f"{what}: {exception}")


def read_index(folder: Path) -> tuple[Entry, ...]:
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as index:
        rows = csv.DictReader(index, delimiter="\t")
        return tuple(Entry(row["file"], folder / row["file"], row["expect"]) for row in rows)
