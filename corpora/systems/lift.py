"""A lift's controller, as `lift.tex` specifies it."""

from dataclasses import dataclass, field
from random import Random

from protocol import BaseAdapter, Row, serve, some

FLOORS = 6
DWELL = 3


@dataclass
class Lift:
    floor: int = 0
    step: int = 1
    timer: int = 0
    moving: bool = False
    halted: bool = False
    buttons: list[bool] = field(default_factory=lambda: [False] * FLOORS)

    def mode(self) -> str:
        if self.halted:
            return "halted"
        if self.timer > 0:
            return "open"
        return "moving" if self.moving else "idle"

    def press(self, floor: int) -> None:
        if self.halted:
            return
        if floor == self.floor and not self.moving:
            self.timer = DWELL
        else:
            self.buttons[floor] = True

    def is_wanted_ahead(self) -> bool:
        floor = self.floor + self.step
        while 0 <= floor < FLOORS:
            if self.buttons[floor]:
                return True
            floor += self.step
        return False

    def tick(self) -> None:
        if self.timer > 0:
            self.timer -= 1
            return
        self.moving = False
        if self.buttons[self.floor]:
            self.buttons[self.floor] = False
            self.timer = DWELL
        elif any(self.buttons):
            if not self.is_wanted_ahead():
                self.step = -self.step
            self.floor += self.step
            self.moving = True

    def obstruct(self) -> None:
        if 0 < self.timer < DWELL:
            self.timer += 1

    def alarm(self) -> int:
        dropped = sum(self.buttons)
        self.buttons = [False] * FLOORS
        self.halted = True
        self.moving = False
        self.timer = 0
        return dropped

    def resume(self) -> None:
        if not self.halted:
            return
        self.halted = False
        self.step = -1
        self.buttons[0] = self.floor != 0


class Adapter(BaseAdapter):
    def __init__(self) -> None:
        self.lift = Lift()

    def load(self, state: Row) -> None:
        mode, step = state["mode"], 1 if state["way"] == "up" else -1
        buttons = [floor in state["calls"] for floor in range(FLOORS)]
        self.lift = Lift(state["floor"], step, state["timer"], mode == "moving", mode == "halted", buttons)

    def state(self) -> Row:
        lift = self.lift
        way = "up" if lift.step > 0 else "down"
        return {
            "mode": lift.mode(),
            "way": way,
            "floor": lift.floor,
            "calls": self.lit(),
            "timer": lift.timer,
        }

    def lit(self) -> list[int]:
        return [floor for floor, is_lit in enumerate(self.lift.buttons) if is_lit]

    def call(self, op: str, row: Row) -> Row:
        lift = self.lift
        match op:
            case "Press":
                lift.press(row["f?"])
                return {"lit!": self.lit()}
            case "Tick":
                lift.tick()
                return {"shown!": lift.floor, "mode!": lift.mode()}
            case "Alarm":
                return {"dropped!": lift.alarm()}
            case "Obstruct":
                lift.obstruct()
            case _:
                lift.resume()
        return {}

    @staticmethod
    def random_state(rng: Random) -> Row:
        mode = rng.choice(["idle", "moving", "open", "halted"])
        return {
            "mode": mode,
            "way": rng.choice(["up", "down"]),
            "floor": rng.randint(0, 5),
            "calls": [] if mode == "halted" else some(rng, list(range(6))),
            "timer": rng.randint(1, 3) if mode == "open" else 0,
        }

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        return {"Press": {"f?": rng.randint(0, 5)}, "Tick": {}, "Obstruct": {}, "Alarm": {}, "Resume": {}}


if __name__ == "__main__":
    serve(Adapter)
