"""A lending library, as `library.tex` specifies it."""

from dataclasses import dataclass, field
from random import Random

from protocol import BaseAdapter, Row, names, serve, some

MAX_MEMBERS = 5
MAX_LOANS = 3


@dataclass
class Member:
    books: set[str] = field(default_factory=set)
    suspended: bool = False


@dataclass
class Library:
    shelf: set[str] = field(default_factory=set)
    members: dict[str, Member] = field(default_factory=dict)

    def holder(self, book: str) -> Member | None:
        for member in self.members.values():
            if book in member.books:
                return member
        return None

    def acquire(self, books: list[str]) -> int:
        added = 0
        for book in books:
            if book in self.shelf or self.holder(book) is not None:
                continue
            self.shelf.add(book)
            added += 1
        return added

    def join(self, person: str) -> str:
        if person in self.members:
            return "known"
        if len(self.members) >= MAX_MEMBERS:
            return "full"
        self.members[person] = Member()
        return "ok"

    def leave(self, person: str) -> str:
        if person not in self.members:
            return "notMember"
        if len(self.members[person].books) > 0:
            return "hasLoans"
        del self.members[person]
        return "ok"

    def borrow(self, book: str, person: str) -> str:
        member = self.members.get(person)
        if member is None:
            return "notMember"
        if member.suspended:
            return "barred"
        if book not in self.shelf:
            return "notStocked" if self.holder(book) is None else "onLoan"
        if len(member.books) >= MAX_LOANS:
            return "atLimit"
        self.shelf.remove(book)
        member.books.add(book)
        return "ok"

    def give_back(self, book: str) -> str:
        member = self.holder(book)
        if member is None:
            return "notOnLoan"
        member.books.remove(book)
        self.shelf.add(book)
        if len(member.books) == 0:
            member.suspended = False
        return "ok"

    def lose(self, books: set[str]) -> list[str]:
        blamed = []
        self.shelf -= books
        for person, member in self.members.items():
            if member.books & books:
                member.books -= books
                member.suspended = True
                blamed.append(person)
        return blamed

    def allowance(self, person: str) -> int:
        member = self.members.get(person)
        if member is None or member.suspended:
            return 0
        return min(len(self.shelf), MAX_LOANS - len(member.books))


class Adapter(BaseAdapter):
    def __init__(self) -> None:
        self.library = Library()

    def load(self, state: Row) -> None:
        members = {person: Member(set(), person in state["suspended"]) for person in state["members"]}
        for book, person in state["loans"].items():
            members[person].books.add(book)
        self.library = Library(set(state["stock"]) - set(state["loans"]), members)

    def state(self) -> Row:
        members = self.library.members
        loans = {book: person for person, member in members.items() for book in member.books}
        suspended = sorted(person for person, member in members.items() if member.suspended)
        stock = sorted(self.library.shelf | set(loans))
        return {"stock": stock, "members": sorted(members), "suspended": suspended, "loans": loans}

    def call(self, op: str, row: Row) -> Row:
        library = self.library
        match op:
            case "Acquire":
                return {"added!": library.acquire(row["books?"])}
            case "Join":
                return {"reply!": library.join(row["p?"])}
            case "Leave":
                return {"reply!": library.leave(row["p?"])}
            case "Borrow":
                return {"reply!": library.borrow(row["b?"], row["p?"])}
            case "Return":
                return {"reply!": library.give_back(row["b?"])}
            case "Lose":
                return {"blamed!": sorted(library.lose(set(row["books?"])))}
            case _:
                held = sorted(library.members.get(row["p?"], Member()).books)
                return {
                    "held!": held,
                    "allowance!": library.allowance(row["p?"]),
                    "shelved!": len(library.shelf),
                }

    @staticmethod
    def random_state(rng: Random) -> Row:
        stock, members = some(rng, names("BOOK", 7)), some(rng, names("PERSON", 6))
        loans = {book: rng.choice(members) for book in some(rng, stock) if members}
        return {"stock": stock, "members": members, "suspended": some(rng, members), "loans": loans}

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        book, person = {"b?": rng.choice(names("BOOK", 7))}, {"p?": rng.choice(names("PERSON", 6))}
        return {
            "Acquire": {"books?": some(rng, names("BOOK", 7))},
            "Join": person,
            "Leave": person,
            "Borrow": book | person,
            "Return": book,
            "Lose": {"books?": rng.sample(names("BOOK", 7), rng.randint(0, 3))},
            "Enquire": person,
        }


if __name__ == "__main__":
    serve(Adapter)
