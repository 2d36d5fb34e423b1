"""Timings of the commands that ask the solver."""

import json
from pathlib import Path

from . import families
from .harness import CORPORA, COST, Bench, heading, row

ANY_VERDICT = (0, 1, 3)


def commands(bench: Bench) -> None:
    heading("Every command", "command", "spec", *COST)
    for name in ["examples/counter.tex", "systems/library.tex"]:
        spec = CORPORA / name
        suite, runs = bench.scratch / spec.stem, bench.scratch / "runs.csv"
        bench.once(bench.build / "zoracle", "generate", spec, "-o", suite)
        files = sorted(suite.glob("*.csv"))
        row("generate", name, *bench.generate(spec).cells())
        calls: dict[str, list[str | Path]] = {
            "typecheck": [],
            "show": [],
            "eval": ["1 + 1"],
            "domains": [],
            "check": [*files],
            "predict": [files[0]],
            "sequences": ["-o", runs],
            "trace": [runs],
            "mutate": [suite],
            "lint": [],
            "compare": [files[0].stem, files[0].stem],
        }
        for command, args in calls.items():
            row(command, name, *bench.zoracle(command, spec, *args, allowed=ANY_VERDICT).cells())


def suites(bench: Bench) -> None:
    heading("`generate`, with the default tactics", "spec", *COST)
    for spec in sorted([*CORPORA.glob("examples/*.tex"), *CORPORA.glob("systems/*.tex")]):
        row(spec.relative_to(CORPORA), *bench.generate(spec).cells())


def library(bench: Bench) -> None:
    heading("Through the library, on one thread", "work", "count", "seconds", "a second")
    bench.once(bench.example("library"))
    for line in bench.said().splitlines():
        work, count, seconds = line.split("\t")
        row(work, count, f"{float(seconds):.3f}", f"{int(count) / float(seconds):,.0f}")


def growth(bench: Bench) -> None:
    heading("`generate` on specs that grow", "what grows", "size", *COST)
    for name, (family, sizes) in families.FAMILIES.items():
        for size in sizes:
            row(name, size, *bench.generate(bench.write("grown.tex", family(size))).cells())


def threads(bench: Bench) -> None:
    heading("`generate` on two threads", "spec", "one thread, s", "two threads, s", "speed-up")
    specs = {"100 operations": families.operations(100), "200 disjuncts": families.disjuncts(200)}
    for name, text in specs.items():
        one, two = (bench.generate(bench.write("grown.tex", text), "--jobs", jobs).wall for jobs in (1, 2))
        row(name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}")


def regeneration(bench: Bench) -> None:
    heading("Regenerating 100 operations", "after", *COST)
    for after, step in [("nothing: a new suite", 1), ("no edit", 1), ("an edit to one operation", 7)]:
        spec = bench.write("edited.tex", families.operations(100, step))
        row(after, *bench.once(bench.build / "zoracle", "generate", spec, "-o", "edited").cells())


def others(bench: Bench) -> None:
    """The work on which Fastest has been timed. It needs the folder of other people's specs."""
    if bench.specs is None:
        return
    heading("Fastest's examples", "work", *COST)
    fastest = bench.specs / "systems" / "fastest"
    costs = []
    for spec in sorted(fastest.glob("classes/*.tex")):
        bench.zoracle("typecheck", "--types", "--format", "json", spec)
        schemas = [each["name"] for each in json.loads(bench.said())["types"] if each["kind"] == "schema"]
        costs.append(
            bench.zoracle("domains", spec, *(f"--op={name}" for name in schemas), allowed=ANY_VERDICT)
        )
    wall, cpu = sum(cost.wall for cost in costs), sum(cost.cpu for cost in costs)
    row(
        "`domains` on its test classes", f"{wall:.3f}", f"{cpu:.3f}", f"{max(c.megabytes for c in costs):.0f}"
    )
    protocol = bench.zoracle("domains", fastest / "model-test-protocol.tex", allowed=ANY_VERDICT)
    row("`domains` on model-test-protocol.tex", *protocol.cells())
