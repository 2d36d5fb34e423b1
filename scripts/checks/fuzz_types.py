"""Reading the types that Spivey's fuzz prints."""

import re
from collections.abc import Iterator


class FuzzTypes:
    """The output of `fuzz -t`, with each type reduced to given sets and written as zoracle does."""

    def __init__(self, listing: str) -> None:
        listing = re.sub(r"\\(Delta|Xi) ", lambda it: "Δ" if it[1] == "Delta" else "Ξ", listing)
        self.listing = re.sub(r"\n {8,}", " ", listing)
        self.tokens: list[str] = []
        self.sets: dict[str, str] = {}
        for kind, name, text in self.items():
            if kind == "Schema":
                self.sets[name] = "<| " + "; ".join(text.strip().split("\n")) + " |>"
            elif kind == "Abbrev" and text.startswith(("P ", "F ")):
                self.sets[name] = text[2:]

    def items(self) -> Iterator[tuple[str, str, str]]:
        for item in self.listing.split("\n\n"):
            if match := re.match(r"\s*(\w+) ([^:\[\n]+)(?:\[\d+\])?:? ?(.*?)(?:End)?\s*$", item, re.DOTALL):
                yield match[1], match[2], match[3]

    def all(self) -> Iterator[tuple[str, str]]:
        for kind, name, text in self.items():
            yield name, self.read(f"P {name}" if kind in ("Given", "Schema") else text)

    def read(self, text: str) -> str:
        outer, self.tokens = self.tokens, [*re.findall(r"-\+>|<->|<\||\|>|[():;]|[^\s():;]+", text), ""]
        written, self.tokens = self.relation(), outer
        return written

    def relation(self) -> str:
        left = self.product()
        if not self.skip("-+>", "<->"):
            return left
        return power(product([left, self.relation()]))

    def product(self) -> str:
        parts = [self.primary()]
        while self.skip("x"):
            parts.append(self.primary())
        return product(parts) if len(parts) > 1 else parts[0]

    def primary(self) -> str:
        match self.tokens.pop(0):
            case "P" | "F":
                return power(self.primary())
            case "seq":
                return power(product(["ℤ", self.primary()]))
            case "bag":
                return power(product([self.primary(), "ℤ"]))
            case "NN" | "ZZ":
                return "ℤ"
            case "(":
                inner = self.relation()
                self.skip(")")
                return inner
            case "<|":
                return self.binding()
            case name:
                return self.read(self.sets[name]) if name in self.sets else name

    def binding(self) -> str:
        fields = {}
        while not self.skip("|>"):
            name, _colon = self.tokens.pop(0), self.tokens.pop(0)
            fields[name] = self.relation()
            self.skip(";")
        return "[" + ("; ".join(f"{name} : {fields[name]}" for name in sorted(fields)) or " | true") + "]"

    def skip(self, *tokens: str) -> bool:
        return self.tokens[0] in tokens and bool(self.tokens.pop(0))


def outermost(written: str) -> str:
    """A type without what stands in brackets."""
    while (shorter := re.sub(r"\([^()\[\]]*\)|\[[^()\[\]]*\]", "", written)) != written:
        written = shorter
    return written


def power(element: str) -> str:
    return f"ℙ ({element})" if " " in outermost(element) else f"ℙ {element}"


def product(parts: list[str]) -> str:
    return " × ".join(f"({part})" if "×" in outermost(part) else part for part in parts)
