"""A Gregorian calendar, as `dates.tex` specifies it."""

from dataclasses import asdict, dataclass
from random import Random

from protocol import BaseAdapter, Row, serve

FIRST_YEAR = 1583
LAST_YEAR = 9999
DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]


def is_leap(year: int) -> bool:
    if year % 400 == 0:
        return True
    if year % 100 == 0:
        return False
    return year % 4 == 0


def days_in(year: int, month: int) -> int:
    if month == 2 and is_leap(year):
        return 29
    return DAYS[month - 1]


@dataclass
class Date:
    year: int = 2000
    month: int = 1
    day: int = 1

    def set(self, year: int, month: int, day: int) -> str:
        if year < FIRST_YEAR or year > LAST_YEAR:
            return "outOfRange"
        if not 1 <= month <= 12 or day < 1 or day > days_in(year, month):
            return "noSuchDate"
        self.year = year
        self.month = month
        self.day = day
        return "ok"

    def tomorrow(self) -> None:
        if self.year == LAST_YEAR and self.month == 12 and self.day == 31:
            return
        self.day += 1
        if self.day > days_in(self.year, self.month):
            self.day = 1
            self.month += 1
        if self.month > 12:
            self.month = 1
            self.year += 1

    def add_months(self, months: int) -> str:
        year = self.year + months // 12
        month = self.month + months % 12
        if month > 12:
            month -= 12
            year += 1
        return self.set(year, month, min(self.day, days_in(year, month)))

    def ordinal(self) -> int:
        return self.day + sum(days_in(self.year, month) for month in range(1, self.month))

    def quarter(self) -> int:
        return (self.month - 1) // 3 + 1


class Adapter(BaseAdapter):
    def __init__(self) -> None:
        self.date = Date()

    def load(self, state: Row) -> None:
        self.date = Date(state["year"], state["month"], state["day"])

    def state(self) -> Row:
        return asdict(self.date)

    def call(self, op: str, row: Row) -> Row:
        match op:
            case "Set":
                return {"reply!": self.date.set(row["y?"], row["m?"], row["d?"])}
            case "Tomorrow":
                self.date.tomorrow()
                return {}
            case "AddMonths":
                return {"reply!": self.date.add_months(row["months?"])}
            case _:
                return {
                    "year!": self.date.year,
                    "ordinal!": self.date.ordinal(),
                    "quarter!": self.date.quarter(),
                }

    @staticmethod
    def random_state(rng: Random) -> Row:
        year = rng.choice(
            [rng.randint(1583, 9999), rng.randint(1890, 2110), rng.choice([1583, 1900, 2000, 9999])]
        )
        day = rng.choice([rng.randint(1, 31), rng.randint(28, 31)])
        return {"year": year, "month": rng.randint(1, 12), "day": day}

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        year, month, day = (
            part + rng.choice([-1, 0, 0, 0, 1]) for part in Adapter.random_state(rng).values()
        )
        return {
            "Set": {"y?": year, "m?": month, "d?": day},
            "Tomorrow": {},
            "AddMonths": {"months?": rng.randint(-30, 30)},
            "Show": {},
        }


if __name__ == "__main__":
    serve(Adapter)
