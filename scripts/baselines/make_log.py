#!/usr/bin/env python3
"""Writes a correct CSV log of a random run of one of the benchmark's specs.

bank is corpora/examples/bank.tex; queue, cards and link are under corpora/logged.
"""

import argparse
import csv
import json
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

State = dict[str, object]
Call = dict[str, object]
# Yields each call with the state after it, starting with the initial state.
Run = Callable[[random.Random, int], Iterator[tuple[Call, State]]]


def bank(rng: random.Random, size: int) -> Iterator[tuple[Call, State]]:
    """Transfers among `size` accounts."""
    bal = {f"ACCT{n}": 500 for n in range(1, size + 1)}
    names = list(bal)
    yield {}, {"bal": bal}
    while True:
        src, dst, amount = rng.choice(names), rng.choice(names), rng.randrange(300)
        report = "sameAccount" if src == dst else "notEnough" if bal[src] < amount else "ok"
        if report == "ok":
            bal[src] -= amount
            bal[dst] += amount
        call: Call = {"_op": "Transfer", "amount?": amount, "src?": src, "dst?": dst, "report!": report}
        yield call, {"bal": bal}


def queue(rng: random.Random, size: int) -> Iterator[tuple[Call, State]]:
    """A queue of capacity `size`."""
    jobs: list[int] = []
    call: Call = {}
    while True:
        yield call, {"jobs": jobs, "count": len(jobs)}
        if rng.random() < 0.5:
            job = rng.randrange(1000)
            call = {"_op": "Put", "job?": job, "reply!": "ok" if len(jobs) < size else "full"}
            jobs = [*jobs, job][:size]
        else:
            call = {"_op": "Take", "job!": jobs[0] if jobs else 0, "reply!": "ok" if jobs else "empty"}
            jobs = jobs[1:]


def cards(rng: random.Random, size: int) -> Iterator[tuple[Call, State]]:
    """Issues `size` cards and then uses them."""
    names = [f"ID{n}" for n in range(1, size + 1)]
    credit: dict[str, int] = {}
    table: dict[str, dict[str, object]] = {}
    yield {}, {"cards": table}
    for name in names:
        credit[name], table[name] = 0, {"credit": 0, "mode": "open"}
        yield {"_op": "Issue", "id?": name}, {"cards": table}
    while True:
        name, amount = rng.choice(names), rng.randrange(1, 400)
        op = rng.choices(["Load", "Pay", "Toggle"], [4, 5, 1])[0]
        card, call = table[name], dict[str, object]({"_op": op, "id?": name})
        if op == "Toggle":
            card["mode"] = "frozen" if card["mode"] == "open" else "open"
        else:
            new = credit[name] + (amount if op == "Load" else -amount)
            ok = 0 <= new <= 1000 and (op == "Load" or card["mode"] == "open")
            if ok:
                card["credit"] = credit[name] = new
            call |= {"amount?": amount, "reply!": "ok" if ok else "declined"}
        yield call, {"cards": table}


def link(rng: random.Random, size: int) -> Iterator[tuple[Call, State]]:
    """A link that is asked for its count and its time about once in `size` calls."""
    sent = arrived = clock = 0
    call: Call = {}
    while True:
        yield call, {"sent": sent, "arrived": arrived, "clock": clock}
        op = rng.choices(["Send", "Wait", "Count", "Time"], [size, size, 1, 1])[0]
        call = {"_op": op}
        if op == "Send":
            sent, arrived = sent + 1, arrived + rng.randrange(2)
        elif op == "Wait":
            clock += rng.randrange(1, 50)
        else:
            call |= {"arrived!": arrived} if op == "Count" else {"clock!": clock}


@dataclass(frozen=True)
class System:
    run: Run
    state: list[str]
    calls: list[str]


SYSTEMS = {
    "bank": System(bank, ["bal"], ["amount?", "src?", "dst?", "report!"]),
    "queue": System(queue, ["jobs", "count"], ["job?", "job!", "reply!"]),
    "cards": System(cards, ["cards"], ["id?", "amount?", "reply!"]),
    "link": System(link, ["sent", "arrived", "clock"], ["arrived!", "clock!"]),
}


def cells(state: State) -> list[str]:
    return [json.dumps(value, separators=(",", ":")) for value in state.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument("rows", type=int)
    parser.add_argument("--size", type=int, default=5, help="how large the state grows")
    parser.add_argument("--hidden", action="store_true", help="record the state only before the first row")
    args = parser.parse_args()

    system = SYSTEMS[args.system]
    steps = system.run(random.Random(1), args.size)
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["_op", *system.state, *system.calls, *(name + "'" for name in system.state)])
    before = cells(next(steps)[1])
    for call, state in islice(steps, args.rows):
        after = [""] * len(state) if args.hidden else cells(state)
        out.writerow([call["_op"], *before, *(call.get(name, "") for name in system.calls), *after])
        before = after


if __name__ == "__main__":
    main()
