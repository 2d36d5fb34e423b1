"""What a step of `trace` costs as the state grows, for the usual ways of keeping a collection.

Each system adds the items 1, 2, 3 … up to a size. It then adds one and drops one in turn.
"""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .families import schema
from .harness import Bench, heading, row

SIZES = [10, 1000, 100_000]


@dataclass(frozen=True)
class System:
    """The collection is `c`. `Add` has the input `n?`, and `Drop` has `n?` and the output `n!`."""

    kind: str
    invariants: list[str]
    add: list[str]
    drop: list[str]
    # From the oldest item and the newest, the one that `Drop` is given, and its answer.
    dropped: Callable[[int, int], tuple[int, int]] = lambda oldest, _: (oldest, oldest)
    # Further declarations, and their initial values.
    more: tuple[str, ...] = ()
    start: tuple[str, ...] = ()


def newest(_: int, item: int) -> tuple[int, int]:
    return item, item


APPEND = [r"c' = c \cat \langle n? \rangle"]
POP = ["n! = head~c", "c' = tail~c"]
PUT = [r"n? \notin \dom c", r"c' = c \cup \{ n? \mapsto n? \}"]
REMOVE = ["n! = c~n?", r"c' = \{ n? \} \ndres c"]

SYSTEMS = {
    "set": System(
        r"\finset \nat", [], [r"c' = c \cup \{ n? \}"], [r"c' = c \setminus \{ n? \}", "n! = min~c"]
    ),
    "function": System(r"\nat \pfun \nat", [r"\forall k : \dom c @ c~k \leq k"], PUT, REMOVE),
    "injection": System(r"\nat \pinj \nat", [], [*PUT, r"n? \notin \ran c"], REMOVE),
    "function and its domain": System(
        r"\nat \pfun \nat", [r"known = \dom c"], PUT, REMOVE, more=(r"known : \power \nat",)
    ),
    "function to records": System(
        r"\nat \pfun [low, high : \nat | low \leq high]",
        [r"\forall r : \ran c @ r.low > 0"],
        [r"c' = c \oplus \{ n? \mapsto (\mu low, high : \{ n? \} @ \theta [low, high : \nat]) \}"],
        ["n! = (c~n?).low", REMOVE[1]],
    ),
    "relation with a quota": System(
        r"\nat \rel \nat",
        [r"\forall v : \ran c @ \# (c \rres \{ v \}) \leq 3"],
        [PUT[1]],
        [r"\{ n! \} = c \inv \limg \{ n? \} \rimg", r"c' = c \nrres \{ n? \}"],
    ),
    "function with a selection": System(
        r"\nat \pfun \nat", [r"\# \{ k : \dom c | c~k = 0 \} < 5"], PUT, REMOVE
    ),
    "function under a counter": System(
        r"\nat \pfun \nat",
        [r"\forall k : \dom c @ c~k \leq top", r"\dom c \subseteq 0 \upto top"],
        [*PUT, "top' = n?"],
        [*REMOVE, "top' = top"],
        more=(r"top : \nat",),
        start=("top' = 0",),
    ),
    "partition": System(
        r"\finset \nat",
        [r"\langle c, spent \rangle \partition seen"],
        [r"c' = c \cup \{ n? \}", "spent' = spent"],
        [r"c' = c \setminus \{ n? \}", r"spent' = spent \cup \{ n! \}", "n! = n?"],
        more=(r"spent, seen : \finset \nat",),
        start=(r"spent' = \emptyset",),
    ),
    "bag": System(
        r"\bag \nat",
        [],
        [r"c' = c \uplus \lbag n? \rbag"],
        [r"n! = n? * (c \bcount n?)", r"c' = c \uminus \lbag n? \rbag"],
    ),
    "queue": System(r"\seq \nat", [], APPEND, POP),
    "queue of distinct items": System(r"\iseq \nat", [], [*APPEND, r"n? \notin \ran c"], POP),
    "stack, top last": System(r"\seq \nat", [], APPEND, ["n! = last~c", "c' = front~c"], newest),
    "stack, top first": System(r"\seq \nat", [], [r"c' = \langle n? \rangle \cat c"], POP, newest),
}


def states(bench: Bench) -> None:
    heading("µs a step of `trace`, by the size of the state", "state", *(f"{size:,}" for size in SIZES))
    steps = bench.rows // 5
    for name, system in SYSTEMS.items():
        spec, cells = bench.write("state.tex", text(system)), []
        for size in SIZES:
            start, whole = (bench.zoracle("trace", spec, log(bench, system, size, n)) for n in (0, steps))
            cells.append(f"{1e6 * (whole.wall - start.wall) / steps:.1f}")
        row(name, *cells)


def text(system: System) -> str:
    return (
        schema("State", [f"c : {system.kind}", *system.more], system.invariants)
        + schema("Init", ["State'"], [r"c' = \emptyset", *system.start])
        + schema("Add", [r"\Delta State", r"n? : \nat"], system.add)
        + schema("Drop", [r"\Delta State", r"n?, n! : \nat"], system.drop)
    )


def log(bench: Bench, system: System, size: int, steps: int) -> Path:
    path = bench.scratch / "log.csv"
    with path.open("w", newline="") as out:
        csv.writer(out).writerows(calls(system, size, steps))
    return path


def calls(system: System, size: int, steps: int) -> Iterator[tuple[object, ...]]:
    yield "_op", "n?", "n!"
    for item in range(1, size + 1 + steps // 2):
        yield "Add", item, ""
        if item > size:
            yield "Drop", *system.dropped(item - size, item)
