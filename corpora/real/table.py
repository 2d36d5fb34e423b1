"""An adapter for a SQLite table with a unique key, as `table.tex` specifies it."""

import json
import sqlite3
import sys
from typing import Any

Row = dict[str, Any]
REFUSED: Row = {"_refused": True}


class Adapter:
    def __init__(self) -> None:
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE TABLE item (code TEXT UNIQUE, price INTEGER CHECK (price >= 0))")

    def insert(self, code: str, price: int) -> Row:
        try:
            self.db.execute("INSERT INTO item VALUES (?, ?)", (code, price))
        except sqlite3.IntegrityError as error:
            return {"reply!": "duplicate"} if "UNIQUE" in str(error) else REFUSED
        return {"reply!": "ok"}

    def rename(self, old: str, new: str) -> Row:
        try:
            changed = self.db.execute("UPDATE item SET code = ? WHERE code = ?", (new, old)).rowcount
        except sqlite3.IntegrityError:
            return {"reply!": "duplicate"}
        return {"reply!": "ok" if changed else "missing"}

    def lookup(self, code: str) -> Row:
        found = self.db.execute("SELECT price FROM item WHERE code = ?", (code,)).fetchone()
        return {"price!": found[0]} if found else REFUSED

    def purge(self, limit: int) -> Row:
        if limit < 0:
            return REFUSED
        return {"removed!": self.db.execute("DELETE FROM item WHERE price > ?", (limit,)).rowcount}


def dispatch(adapter: Adapter, call: Row) -> Row:
    match call["_op"]:
        case "Insert":
            return adapter.insert(call["code?"], call["price?"])
        case "Rename":
            return adapter.rename(call["old?"], call["new?"])
        case "Lookup":
            return adapter.lookup(call["code?"])
        case "Purge":
            return adapter.purge(call["limit?"])
    raise NotImplementedError(call["_op"])


def main() -> None:
    for line in sys.stdin:
        call = json.loads(line)
        if call["_op"] == "_init":
            adapter, answer = Adapter(), {}
        else:
            answer = dispatch(adapter, call)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
