"""The speed of `check` and `trace` on every spec in corpora."""

import csv
import importlib
import json
import sys
from collections.abc import Iterator
from itertools import cycle, islice, pairwise
from pathlib import Path
from random import Random
from typing import Any

from .harness import CORPORA, Bench, heading, row

Row = dict[str, Any]

START: Row = {"_op": "_init"}


def sweep(bench: Bench) -> None:
    rows = bench.rows // 10
    heading(f"Rows a second on {rows:,} rows", "spec", "`check`, all recorded", "`trace`, calls alone")
    folders = [CORPORA / name for name in ("examples", "logged", "systems", "real")]
    for spec in (spec for folder in folders for spec in sorted(folder.glob("*.tex"))):
        calls = program_walk(spec) if spec.parent.name == "systems" else cycle(tests(bench, spec))
        log = [as_cells(call) for call in islice(calls, rows)]
        row(spec.stem, rate(bench, "check", spec, log), rate(bench, "trace", spec, list(hidden(log))))


def rate(bench: Bench, command: str, spec: Path, log: list[Row]) -> str:
    path = bench.scratch / "log.csv"
    with path.open("w", encoding="utf-8", newline="") as out:
        table = csv.DictWriter(out, list(dict.fromkeys(name for call in log for name in call)))
        table.writeheader()
        table.writerows(log)
    return f"{len(log) / bench.zoracle(command, spec, path, '--jobs', 2).wall:,.0f}"


def program_walk(spec: Path) -> Iterator[Row]:
    """One endless random run of the spec's program."""
    sys.path.append(str(spec.parent))
    adapter, rng = importlib.import_module(spec.stem).Adapter(), Random(1)
    while True:
        op, inputs = rng.choice(list(adapter.random_inputs(rng).items()))
        call = {"_op": op} | inputs
        yield adapter.state() | call | adapter.answer(json.loads(json.dumps(call)), False)


def tests(bench: Bench, spec: Path) -> list[Row]:
    """Runs from the initial state or, if there is none, a suite's rows as runs of one call."""
    runs = bench.scratch / f"{spec.stem}.csv"
    bench.once(bench.build / "zoracle", "sequences", spec, "-o", runs, allowed=(0, 1, 2, 3))
    if runs.exists():
        return read(runs)
    bench.once(bench.build / "zoracle", "generate", spec, "-o", spec.stem, allowed=(0, 1, 3))
    calls = (call for file in sorted((bench.scratch / spec.stem).glob("*.csv")) for call in read(file))
    return [each for call in calls for each in (START, call)]


def read(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as text:
        lines = list(csv.DictReader(text))
    notes = ("_id", "_trace", "_domain", "_goal", "_free")
    return [{name: cell for name, cell in line.items() if name not in notes} for line in lines]


def as_cells(call: Row) -> Row:
    return {
        name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for name, value in call.items()
    }


def hidden(log: list[Row]) -> Iterator[Row]:
    """The rows without the state, but for the one in which a suite's row starts."""
    for previous, call in pairwise([{}, *log]):
        is_given = previous == START
        yield {
            name: cell
            for name, cell in call.items()
            if name.startswith("_") or name.endswith(("?", "!")) or (is_given and not name.endswith("'"))
        }
