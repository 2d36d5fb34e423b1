"""Specs that grow in one way each."""

from collections.abc import Callable


def schema(name: str, declarations: list[str], predicates: list[str]) -> str:
    where = "\n\\where\n" + " \\\\\n".join(predicates) if predicates else ""
    return f"\\begin{{schema}}{{{name}}}\n" + " \\\\\n".join(declarations) + where + "\n\\end{schema}\n"


def operations(count: int, first_step: int = 1) -> str:
    """So many operations on one table. `first_step` changes the first of them alone."""
    text = "\\begin{zed} [KEY] \\end{zed}\n" + schema("Table", [r"rows : KEY \pfun \nat"], [])
    for index in range(count):
        step = index + 1 if index else first_step
        update = rf"rows' = rows \oplus \{{k? \mapsto rows~k? + {step} * n?\}}"
        guards = [r"k? \in \dom rows", rf"n? \leq {10 + index}"]
        text += schema(f"Add{index}", [r"\Delta Table", "k? : KEY", r"n? : \nat"], [*guards, update])
    return text


def disjuncts(count: int) -> str:
    """One operation with so many bands."""
    bands = (rf"({10 * n} \leq x? < {10 * n + 10} \land y! = {n + 2} * x?)" for n in range(count))
    return schema("Tariff", [r"x?, y! : \nat"], [" \\lor\n".join(bands)])


def variables(count: int) -> str:
    """One operation that changes two of so many state variables."""
    state = schema("Wide", [rf"v{n} : 0 \upto 100" for n in range(count)], [])
    frame = [f"v{n}' = v{n}" for n in range(2, count)]
    return state + schema("Shift", [r"\Delta Wide", r"n? : \nat"], ["v0' = v0 - n?", "v1' = v1 + n?", *frame])


def capacity(limit: int) -> str:
    """A set and a sequence that hold so many elements."""
    declarations = [r"held : \finset ID", r"queue : \seq ID"]
    text = "\\begin{zed} [ID] \\end{zed}\n"
    text += schema("Store", declarations, [rf"\# held \leq {limit}", rf"\# queue \leq {limit}"])
    call = [r"\Delta Store", "i? : ID"]
    text += schema("Hold", call, [r"i? \notin held", r"held' = held \cup \{i?\}", "queue' = queue"])
    return text + schema("Join", call, [r"queue' = queue \cat \langle i? \rangle", "held' = held"])


FAMILIES: dict[str, tuple[Callable[[int], str], list[int]]] = {
    "operations": (operations, [10, 100]),
    "disjuncts": (disjuncts, [20, 200]),
    "state variables": (variables, [20, 200]),
    "capacity": (capacity, [100, 1000]),
}
