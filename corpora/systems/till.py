"""A prepaid shop card, as `till.tex` specifies it."""

from dataclasses import asdict, dataclass
from random import Random

from protocol import BaseAdapter, Row, amount, serve

CEILING = 50000
DISCOUNTS = [(20, 15), (5, 10)]
VOUCHER_POINTS = 12
VOUCHER_CENTS = 30


def quote(price: int, count: int) -> int:
    total = price * count
    for least, percent in DISCOUNTS:
        if count >= least:
            total -= total * percent // 100
            break
    tax, rest = divmod(total * 8, 100)
    if rest >= 50:
        tax += 1
    return total + tax


@dataclass
class Card:
    balance: int = 0
    points: int = 0
    spent: int = 0

    def top_up(self, cents: int) -> bool:
        bonus = 25 * (cents // 1000)
        cents += min(bonus, 200)
        if cents > CEILING - self.balance:
            return False
        self.balance += cents
        return True

    def pay(self, due: int) -> bool:
        if self.balance < due:
            return False
        rewarded = self.spent // 100
        self.spent += due
        self.balance -= due
        self.points += self.spent // 100 - rewarded
        return True

    def redeem(self) -> int:
        vouchers = 0
        while self.points >= VOUCHER_POINTS and self.balance + VOUCHER_CENTS <= CEILING:
            self.points -= VOUCHER_POINTS
            self.balance += VOUCHER_CENTS
            vouchers += 1
        return vouchers

    def share(self, people: int) -> tuple[int, int]:
        each = self.spent // people
        return each, self.spent - each * people

    def charge_fee(self) -> int:
        fee = 0
        if self.spent < 2500:
            fee = max(self.balance // 50, 40)
            fee = min(fee, self.balance)
            self.balance -= fee
        self.points -= self.points // 4
        self.spent = 0
        return fee


class Adapter(BaseAdapter):
    def __init__(self) -> None:
        self.card = Card()

    def load(self, state: Row) -> None:
        self.card = Card(state["balance"], state["points"], state["spent"])

    def state(self) -> Row:
        return asdict(self.card)

    def call(self, op: str, row: Row) -> Row:
        match op:
            case "TopUp":
                return {"reply!": "ok" if self.card.top_up(row["cents?"]) else "tooMuch"}
            case "Buy":
                due = quote(row["price?"], row["count?"])
                return {"due!": due, "reply!": "ok" if self.card.pay(due) else "declined"}
            case "Redeem":
                return {"vouchers!": self.card.redeem()}
            case "Share":
                each, extra = self.card.share(row["people?"])
                return {"each!": each, "extra!": extra}
            case _:
                return {"fee!": self.card.charge_fee()}

    @staticmethod
    def random_state(rng: Random) -> Row:
        balance = rng.choice([amount(rng, 4), rng.randint(0, 50000), 50000 - amount(rng, 3)])
        return {"balance": balance, "points": amount(rng, 3), "spent": amount(rng, 4)}

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        return {
            "TopUp": {"cents?": amount(rng, 5)},
            "Buy": {"price?": amount(rng, 3), "count?": rng.randint(0, 25)},
            "Redeem": {},
            "Share": {"people?": rng.randint(1, 9)},
            "Fee": {},
        }


if __name__ == "__main__":
    serve(Adapter)
