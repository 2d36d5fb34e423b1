"""Timings of the commands that judge logs and programs."""

import sys

from .harness import BASELINES, CORPORA, COST, Bench, Word, heading, row

SPECS: dict[str, list[Word]] = {
    "bank": [CORPORA / "examples/bank.tex"],
    "queue": [CORPORA / "logged/queue.tex", "--set", "capacity=5"],
    "cards": [CORPORA / "logged/cards.tex"],
    "link": [CORPORA / "logged/link.tex"],
}


def check(bench: Bench) -> None:
    columns = ["rows a second", "Rust by hand, s", "Python by hand, s"]
    heading(f"`check` on {bench.rows:,} fully recorded rows", "spec", *COST, *columns)
    for system in ["bank", "queue", "cards"]:
        log = bench.log(system, bench.rows)
        cost = bench.zoracle("check", *SPECS[system], log, "--jobs", 2)
        rust = bench.measure(bench.example("check_log"), system, log)
        python = bench.measure(sys.executable, BASELINES / "check_log.py", system, log)
        row(system, *cost.cells(), f"{bench.rows / cost.wall:,.0f}", f"{rust.wall:.3f}", f"{python.wall:.3f}")


def trace(bench: Bench) -> None:
    columns = ["rows a second", "start, s", "µs a step"]
    heading("`trace` on inputs and outputs alone", "spec", "state size", "rows", *COST, *columns)
    many, few = bench.rows, bench.rows // 10
    cases = [("bank", 5, few), ("bank", 5, many), ("bank", 1000, many), ("bank", 100_000, many)]
    cases += [("queue", 5, many), ("cards", 5, many), ("link", 5, few // 50), ("link", 5, few // 5)]
    for system, size, rows in cases:
        options = [*SPECS[system], *(["--from-anywhere"] if system == "bank" else [])]
        logs = (bench.log(system, count, "--size", size, "--hidden") for count in (1, rows))
        start, cost = (bench.zoracle("trace", *options, log) for log in logs)
        step = 1e6 * (cost.wall - start.wall) / rows
        figures = [f"{rows / cost.wall:,.0f}", f"{start.wall:.3f}", f"{step:.2f}"]
        row(system, f"{size:,}", f"{rows:,}", *cost.cells(), *figures)


def run(bench: Bench) -> None:
    heading("`run` against a trivial Rust adapter", "calls", *COST, "calls a second")
    calls = bench.rows // 10
    spec: list[Word] = [CORPORA / "logged/queue.tex", "--set", "capacity=8"]
    cost = bench.zoracle("run", *spec, "--max-steps", calls, "--", bench.example("queue_adapter"))
    row(f"{calls:,}", *cost.cells(), f"{calls / cost.wall:,.0f}")

    heading(
        f"`run`, {calls:,} calls to a Python program, whose time is included", "spec", *COST, "calls a second"
    )
    for path in sorted([*CORPORA.glob("systems/*.tex"), *CORPORA.glob("real/*.tex")]):
        program: list[Word] = [sys.executable, path.with_suffix(".py"), "--hidden"]
        cost = bench.zoracle("run", path, "--max-steps", calls, "--", *program)
        row(path.stem, *cost.cells(), f"{calls / cost.wall:,.0f}")
