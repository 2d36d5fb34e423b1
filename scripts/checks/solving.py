"""Whether conjectures and test classes are decided, and whether generated suites pass `check`."""

import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from .corpus import Corpus, Entry, Tally

COLUMNS = ["operations", "feasible", "infeasible", "unknown", "rows", "open goals"]


def conjectures(corpus: Corpus) -> Tally:
    tally = Tally("conjectures found true, or undefined where they name undefnum", strict=False)
    for entry in corpus.expecting("conjectures"):
        lines = entry.path.read_text(encoding="latin-1").split("\n")
        for line, answer in re.findall(
            r"^(\d+): (\w+)$", corpus.run("eval", entry.path).stdout, re.MULTILINE
        ):
            text = "\n".join(lines[int(line) - 1 :]).split(r"\end{")[0]
            expected = "undefined" if "undefnum" in text else "true"
            tally.record(f"{entry.name}:{line}", None if answer == expected else answer)
    return tally


def classes(corpus: Corpus) -> Tally:
    """A class is a schema, which is decided once it has a witness or is proved to have none."""
    tally = Tally("ready-made test classes decided")
    for entry in (entry for entry in corpus.entries if "/classes/" in entry.name):
        types = json.loads(corpus.run("typecheck", "--types", "--format", "json", entry.path).stdout)["types"]
        names = [each["name"] for each in types if each["kind"] == "schema"]
        ran = corpus.run("domains", "--format", "json", entry.path, *(f"--op={name}" for name in names))
        domains = json.loads(ran.stdout or "[]")
        for name in names:
            statuses = {domain["status"] for domain in domains if domain["op"] == name}
            decided = "feasible" in statuses or statuses == {"infeasible"}
            tally.record(f"{entry.name}: {name}", None if decided else "unknown")
    return tally


def suites(corpus: Corpus) -> Tally:
    """Prints a table by spec as it goes."""
    tally = Tally("specs whose suite is written in time and passes `check` under both engines")
    total: Counter[str] = Counter()
    times = []
    print(f"{'spec':<48}", *(f"{column:>10}" for column in [*COLUMNS, "seconds"]))
    for entry in (entry for entry in corpus.expecting("accept") if entry.name.startswith("systems/")):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            ran = corpus.run("generate", entry.path, "-o", folder)
            seconds = time.perf_counter() - start
            if "has no operations" in ran.stderr:
                continue
            if "the axioms are contradictory" in ran.stderr:
                print(f"{entry.name.removeprefix('systems/'):<48} contradictory axioms, in {seconds:.2f} s")
                continue
            if ran.returncode not in (0, 1, 3):
                tally.record(entry.name, f"exit {ran.returncode}: {ran.stderr.strip().splitlines()[0]}")
                continue
            counts = count(Path(folder))
            print(line(entry.name.removeprefix("systems/"), counts, seconds), flush=True)
            total += counts
            times.append(seconds)
            tally.record(entry.name, recheck(corpus, entry, Path(folder)))
    if times:
        decided = total["feasible"] + total["infeasible"]
        print(line("all", total, sum(times)))
        print(
            f"{decided / (decided + total['unknown']):.2%} of domains decided; median {median(times):.2f} s"
        )
    return tally


def count(folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for operation in json.loads((folder / "suite.json").read_text(encoding="utf-8"))["operations"]:
        counts.update({"operations": 1, "rows": operation["rows"]})
        for domain in operation["domains"]:
            counts[domain["status"]] += 1
            counts["open goals"] += sum(goal["status"] == "unknown" for goal in domain.get("goals", []))
    return counts


def line(name: str, counts: Counter[str], seconds: float) -> str:
    return " ".join([f"{name:<48}", *(f"{counts[column]:>10}" for column in COLUMNS), f"{seconds:>10.2f}"])


def recheck(corpus: Corpus, entry: Entry, folder: Path) -> str | None:
    files = sorted(folder.glob("*.csv"))
    for engine in ("auto", "smt") if files else ():
        ran = corpus.run("check", entry.path, *files, "--engine", engine)
        if ran.returncode != 0:
            said = (ran.stdout or ran.stderr).replace(f"{folder}/", "").strip().splitlines()[0]
            return f"--engine {engine} exits {ran.returncode}: {said[:200]}"
    return None
