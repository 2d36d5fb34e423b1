"""A depot of parts, as `depot.tex` specifies it."""

from dataclasses import dataclass, field
from random import Random

from protocol import BaseAdapter, Row, serve, some

PARTS = ["bolt", "nut", "plate", "washer"]
KIT = {"bolt": 2, "nut": 2, "plate": 1}
ROOM = 40
LOW = 3


@dataclass
class Bin:
    free: int = 0
    held: int = 0


@dataclass
class Depot:
    bins: dict[str, Bin] = field(default_factory=lambda: {part: Bin() for part in PARTS})

    def space(self) -> int:
        return ROOM - sum(each.free + each.held for each in self.bins.values())

    def receive(self, parts: dict[str, int]) -> str:
        if sum(parts.values()) > self.space():
            return "noRoom"
        for part, count in parts.items():
            self.bins[part].free += count
        return "ok"

    def hold(self, parts: dict[str, int]) -> dict[str, int]:
        missing = {}
        for part, count in parts.items():
            if count > self.bins[part].free:
                missing[part] = count - self.bins[part].free
        if len(missing) == 0:
            for part, count in parts.items():
                self.bins[part].free -= count
                self.bins[part].held += count
        return missing

    def ship(self, parts: dict[str, int]) -> str:
        if any(self.bins[part].held < count for part, count in parts.items()):
            return "short"
        for part, count in parts.items():
            self.bins[part].held -= count
        return "ok"

    def scrap(self, part: str, count: int) -> int:
        source = self.bins[part]
        if count <= source.free:
            source.free -= count
            return 0
        released = min(count - source.free, source.held)
        source.free = 0
        source.held -= released
        return released

    def pack(self, wanted: int) -> int:
        packed = 0
        while packed < wanted and all(self.bins[part].free >= count for part, count in KIT.items()):
            for part, count in KIT.items():
                self.bins[part].free -= count
            packed += 1
        return packed

    def low(self) -> list[str]:
        return [part for part in PARTS if self.bins[part].free < LOW]


class Adapter(BaseAdapter):
    def __init__(self) -> None:
        self.depot = Depot()

    def load(self, state: Row) -> None:
        stock, held = ({part: state[name].get(part, 0) for part in PARTS} for name in ("stock", "held"))
        self.depot = Depot({part: Bin(stock[part] - held[part], held[part]) for part in PARTS})

    def state(self) -> Row:
        bins = self.depot.bins.items()
        stock = {part: each.free + each.held for part, each in bins if each.free + each.held != 0}
        return {"stock": stock, "held": {part: each.held for part, each in bins if each.held != 0}}

    def call(self, op: str, row: Row) -> Row:
        depot = self.depot
        match op:
            case "Receive":
                return {"reply!": depot.receive(row["parts?"])}
            case "Hold":
                return {"missing!": depot.hold(row["parts?"])}
            case "Ship":
                return {"reply!": depot.ship(row["parts?"])}
            case "Scrap":
                return {"released!": depot.scrap(row["part?"], row["count?"])}
            case "Pack":
                return {"packed!": depot.pack(row["wanted?"])}
            case _:
                return {"space!": depot.space(), "low!": depot.low()}

    @staticmethod
    def random_state(rng: Random) -> Row:
        stock = {part: rng.randint(1, 14) for part in PARTS if rng.random() < 0.8}
        return {
            "stock": stock,
            "held": {part: rng.randint(1, stock[part]) for part in some(rng, list(stock))},
        }

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        parts = {"parts?": {part: rng.randint(1, 6) for part in some(rng, PARTS)}}
        return {
            "Receive": parts,
            "Hold": parts,
            "Ship": parts,
            "Scrap": {"part?": rng.choice(PARTS), "count?": rng.randint(1, 8)},
            "Pack": {"wanted?": rng.randint(0, 4)},
            "Count": {},
        }


if __name__ == "__main__":
    serve(Adapter)
