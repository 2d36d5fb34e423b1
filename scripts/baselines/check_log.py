#!/usr/bin/env python3
"""Checkers written by hand, each for one spec and the columns that make_log.py writes.

Usage: check_log.py bank|queue|cards LOG. The queue's capacity is 5.
"""

import csv
import json
import sys

CAPACITY = 5


def bank(row: list[str]) -> bool:
    _, before, cell, src, dst, report, after = row
    bal, new, amount = json.loads(before), json.loads(after), int(cell)
    if any(n < 0 for n in bal.values()) or any(n < 0 for n in new.values()):
        return False
    if src == dst:
        return report == "sameAccount" and bool(new == bal)
    if amount < 0 or src not in bal:
        return False
    if bal[src] < amount:
        return report == "notEnough" and bool(new == bal)
    return report == "ok" and dst in bal and new == bal | {src: bal[src] - amount, dst: bal[dst] + amount}


def queue(row: list[str]) -> bool:
    op, before, count, put, taken, reply, after, new_count = row
    jobs, new = json.loads(before), json.loads(after)
    for items, size in ((jobs, count), (new, new_count)):
        if not len(items) == int(size) <= CAPACITY or any(n < 0 for n in items):
            return False
    if op == "Put":
        job = int(put)
        return job >= 0 and (reply, new) == (("ok", [*jobs, job]) if len(jobs) < CAPACITY else ("full", jobs))
    return (reply, int(taken), new) == (("ok", jobs[0], jobs[1:]) if jobs else ("empty", 0, jobs))


def cards(row: list[str]) -> bool:
    op, before, name, cell, reply, after = row
    table, new = json.loads(before), json.loads(after)
    for card in (*table.values(), *new.values()):
        if not 0 <= card["credit"] <= 1000 or card["mode"] not in ("open", "frozen"):
            return False
    if op == "Issue":
        return name not in table and bool(new == table | {name: {"credit": 0, "mode": "open"}})
    if name not in table:
        return False
    credit, mode = table[name]["credit"], table[name]["mode"]
    if op == "Toggle":
        mode = "frozen" if mode == "open" else "open"
    else:
        amount = int(cell)
        moved = credit + amount if op == "Load" else credit - amount
        ok = 0 <= moved <= 1000 and (op == "Load" or mode == "open")
        if amount < 1 or reply != ("ok" if ok else "declined"):
            return False
        credit = moved if ok else credit
    return bool(new == table | {name: {"credit": credit, "mode": mode}})


def main() -> int:
    check = {"bank": bank, "queue": queue, "cards": cards}[sys.argv[1]]
    with open(sys.argv[2], newline="", encoding="utf-8") as log:
        rows = csv.reader(log)
        next(rows)
        failed = sum(not check(row) for row in rows)
    print(f"{failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
