"""What the systems' adapters share: the protocol of `zoracle run`.

`python3 till.py` serves a system, and shows its state after each call unless `--hidden` is given.
"""

from __future__ import annotations

import json
import sys
from abc import ABC, abstractmethod
from random import Random
from typing import Any, TypeVar

Row = dict[str, Any]
T = TypeVar("T")


class BaseAdapter(ABC):
    """Translates between rows and one program, which starts in its initial state."""

    CHOICES: tuple[str, ...] = ()
    """The operations for which the spec allows more than one answer."""

    @abstractmethod
    def load(self, state: Row) -> None:
        """Puts the program into a state."""

    @abstractmethod
    def state(self) -> Row:
        """A copy of the state, under its undecorated names."""

    @abstractmethod
    def call(self, op: str, row: Row) -> Row:
        """Performs an operation on the row's inputs, and gives its outputs."""

    @staticmethod
    @abstractmethod
    def random_state(rng: Random) -> Row:
        """A state as a tester would draw it. It may break the invariant."""

    @staticmethod
    @abstractmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        """Inputs for each operation."""

    def answer(self, row: Row, hidden: bool) -> Row:
        """The reply to a call, which starts from the state that it carries, if any."""
        if any(name.isidentifier() and not name.startswith("_") for name in row):
            self.load(row)
        outputs = self.call(row["_op"], row)
        return outputs if hidden else outputs | {f"{name}'": value for name, value in self.state().items()}


def serve(make: type[BaseAdapter]) -> None:
    adapter, hidden = make(), "--hidden" in sys.argv
    for line in sys.stdin:
        row = json.loads(line)
        if row["_op"] == "_init":
            adapter = make()
        print(json.dumps({} if row["_op"] == "_init" else adapter.answer(row, hidden)), flush=True)


def names(given_set: str, count: int) -> list[str]:
    return [f"{given_set}{number}" for number in range(1, count + 1)]


def some(rng: Random, items: list[T]) -> list[T]:
    """Any number of the items, in any order."""
    return rng.sample(items, rng.randint(0, len(items)))


def amount(rng: Random, digits: int) -> int:
    """A natural number that is as likely to be short as long."""
    return rng.randint(0, 10 ** rng.randint(1, digits))
