"""Bank accounts with overdrafts, as `accounts.tex` specifies them."""

from dataclasses import dataclass, field
from random import Random

from protocol import BaseAdapter, Row, amount, serve, some

MAX_ACCOUNTS = 4
MAX_OVERDRAFT = 500
MAX_STRIKES = 3
FEE = 5


@dataclass
class Account:
    overdraft: int
    balance: int = 0
    strikes: int = 0

    def is_frozen(self) -> bool:
        return self.strikes >= MAX_STRIKES


@dataclass
class Bank:
    accounts: dict[int, Account] = field(default_factory=dict)
    fees: int = 0

    def open(self, wanted: int) -> tuple[str, int]:
        for number in range(1, MAX_ACCOUNTS + 1):
            if number not in self.accounts:
                self.accounts[number] = Account(min(wanted, MAX_OVERDRAFT))
                return "ok", number
        return "noNumber", 0

    def close(self, number: int) -> tuple[str, int]:
        if number not in self.accounts:
            return "noAccount", 0
        balance = self.accounts[number].balance
        if balance < 0:
            return "unsettled", 0
        del self.accounts[number]
        return "ok", balance

    def deposit(self, number: int, cents: int) -> str:
        account = self.accounts.get(number)
        if account is None:
            return "noAccount"
        account.balance += cents
        if account.balance > 0:
            account.strikes = 0
        return "ok"

    def withdraw(self, number: int, cents: int) -> tuple[str, int]:
        account = self.accounts.get(number)
        if account is None:
            return "noAccount", 0
        if account.is_frozen():
            return "blocked", 0
        left = account.balance - cents
        fee = FEE if left < 0 else 0
        left -= fee
        if left < -account.overdraft:
            account.strikes += 1
            return "short", 0
        account.balance = left
        self.fees += fee
        return "ok", fee

    def audit(self) -> tuple[list[int], list[int], int]:
        overdrawn, stopped, lowest = [], [], 0
        for number, account in sorted(self.accounts.items()):
            if account.is_frozen():
                stopped.append(number)
            if account.balance >= 0:
                continue
            overdrawn.append(number)
            lowest = min(lowest, account.balance)
        return overdrawn, stopped, -lowest


class Adapter(BaseAdapter):
    CHOICES = ("Open",)

    def __init__(self) -> None:
        self.bank = Bank()

    def load(self, state: Row) -> None:
        accounts = {n: Account(a["overdraft"], a["balance"], a["strikes"]) for n, a in state["accounts"]}
        self.bank = Bank(accounts, state["fees"])

    def state(self) -> Row:
        accounts = [[n, self.record(account)] for n, account in sorted(self.bank.accounts.items())]
        return {"accounts": accounts, "fees": self.bank.fees}

    @staticmethod
    def record(account: Account) -> Row:
        return vars(account) | {"status": "frozen" if account.is_frozen() else "active"}

    def call(self, op: str, row: Row) -> Row:
        match op:
            case "Open":
                reply, number = self.bank.open(row["wanted?"])
                return {"reply!": reply, "n!": number}
            case "Close":
                reply, paid = self.bank.close(row["n?"])
                return {"reply!": reply, "paid!": paid}
            case "Deposit":
                return {"reply!": self.bank.deposit(row["n?"], row["amount?"])}
            case "Withdraw":
                reply, fee = self.bank.withdraw(row["n?"], row["amount?"])
                return {"reply!": reply, "fee!": fee}
            case _:
                overdrawn, stopped, worst = self.bank.audit()
                return {
                    "overdrawn!": overdrawn,
                    "stopped!": stopped,
                    "worst!": worst,
                    "fees!": self.bank.fees,
                }

    @staticmethod
    def random_state(rng: Random) -> Row:
        def account() -> Row:
            balance = rng.choice([-1, 1, 1]) * amount(rng, 3)
            return Adapter.record(Account(amount(rng, 3) // 2, balance, rng.randint(0, 3)))

        return {"accounts": [[n, account()] for n in sorted(some(rng, [1, 2, 3, 4]))], "fees": amount(rng, 2)}

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        number, cents = {"n?": rng.randint(1, 4)}, {"amount?": 1 + amount(rng, 3)}
        return {
            "Open": {"wanted?": amount(rng, 3)},
            "Close": number,
            "Deposit": number | cents,
            "Withdraw": number | cents,
            "Audit": {},
        }


if __name__ == "__main__":
    serve(Adapter)
