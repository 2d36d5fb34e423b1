"""Whether specs are accepted, rejected, typed and printed as they should be."""

import json
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .corpus import Corpus, Entry, Tally
from .fuzz_types import FuzzTypes


@dataclass(frozen=True)
class Report:
    """What `zoracle typecheck` said: errors as line and message, and each name's type."""

    errors: list[tuple[int, str]]
    types: dict[str, str]

    def first_error(self) -> str | None:
        return next((f"line {line}: {message}" for line, message in self.errors), None)


@cache
def typecheck(corpus: Corpus, entry: Entry) -> Report:
    ran = corpus.run("typecheck", "--types", "--format", "json", entry.path)
    if ran.returncode not in (0, 1):
        sys.exit(f"{entry.name}: zoracle ended with code {ran.returncode}\n{ran.stderr}")
    report = json.loads(ran.stdout)
    errors = [(next((at["line"] for at in it["labels"]), 0), it["message"]) for it in report["errors"]]
    types = {}
    for it in report.get("types", []):
        types[it["name"]] = it["type"]
        for number, formal in enumerate(it["formals"], 1):
            types[it["name"]] = re.sub(rf"\b{formal}\b", f"@{number}", types[it["name"]])
    return Report(errors, types)


def accepted(corpus: Corpus) -> Tally:
    tally = Tally("specs that must type-check")
    for entry in corpus.expecting("accept") + corpus.expecting("conjectures"):
        tally.record(entry.name, typecheck(corpus, entry).first_error())
    return tally


def rejected(corpus: Corpus) -> Tally:
    tally = Tally("specs that must be rejected")
    for entry in corpus.expecting("reject"):
        tally.record(entry.name, None if typecheck(corpus, entry).errors else "accepted")
    return tally


def parsed(corpus: Corpus) -> Tally:
    tally = Tally("specs that need only parse, and type-check all the same", strict=False)
    for entry in corpus.expecting("parses"):
        tally.record(entry.name, typecheck(corpus, entry).first_error())
    return tally


def unlabelled(corpus: Corpus) -> Tally:
    tally = Tally("unlabelled specs that type-check", strict=False)
    for entry in corpus.expecting("unlabelled"):
        tally.record(entry.name, typecheck(corpus, entry).first_error())
    return tally


def same_paragraphs_as_fuzz(corpus: Corpus) -> Tally:
    tally = Tally("paragraphs that fuzz or zoracle flags, flagged by both", strict=False)
    for entry in corpus.expecting("see "):
        expected = entry.path.with_suffix(".exp").read_text(encoding="latin-1")
        found = re.findall(r'^"[^"]*", line (\d+): (?!Warning)(.*)', expected, re.MULTILINE)
        starts = paragraph_starts(entry.path)
        theirs = by_paragraph(starts, [(int(line), message) for line, message in found])
        ours = by_paragraph(starts, typecheck(corpus, entry).errors)
        for start in sorted(theirs.keys() | ours.keys()):
            only_fuzz = None if start in ours else f"only fuzz: {theirs[start]}"
            only_ours = None if start in theirs else f"only zoracle: {ours[start]}"
            tally.record(f"{entry.name}:{start}", only_fuzz or only_ours)
    return tally


def paragraph_starts(path: Path) -> list[int]:
    lines = enumerate(path.read_text(encoding="latin-1").split("\n"), 1)
    return [1] + [number for number, line in lines if re.search(r"\\begin\{|^%%\w", line)]


def by_paragraph(starts: list[int], errors: list[tuple[int, str]]) -> dict[int, str]:
    """The first message in each paragraph, by the line on which that starts."""
    return {max(start for start in starts if start <= max(line, 1)): text for line, text in reversed(errors)}


def same_types_as_fuzz(corpus: Corpus) -> Tally:
    tally = Tally("global names with the type that fuzz gives")
    for entry in corpus.entries:
        listing = entry.path.with_name(entry.path.name + ".types")
        if listing.exists():
            ours = typecheck(corpus, entry).types
            for name, theirs in FuzzTypes(listing.read_text(encoding="utf-8")).all():
                # fuzz lists the default Δ and Ξ schemas that a spec uses.
                if name in ours or not name.startswith(("Δ", "Ξ")):
                    differs = f"fuzz has {theirs}, zoracle {ours.get(name)}"
                    tally.record(f"{entry.name}: {name}", None if ours.get(name) == theirs else differs)
    return tally


def shown_and_read_back(corpus: Corpus) -> Tally:
    tally = Tally("specs that `show` prints so that they read back with the same types")
    for entry in corpus.entries:
        if not typecheck(corpus, entry).errors:
            shown = corpus.run("show", entry.path).stdout
            again = corpus.run("typecheck", "--types", "-", stdin=shown)
            same = again.stdout == corpus.run("typecheck", "--types", entry.path).stdout
            tally.record(entry.name, again.stderr.split("\n")[0] or (None if same else "other types"))
    return tally
