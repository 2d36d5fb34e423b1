"""An adapter for `collections.deque`, as `deque.tex` specifies it. It also takes injected states."""

import json
import sys
from collections import deque
from typing import Any

Row = dict[str, Any]


class Adapter:
    def __init__(self) -> None:
        self.items: deque[str] = deque(maxlen=4)

    def answer(self, call: Row) -> Row:
        if "items" in call:
            self.items = deque(call["items"], call["maxlen"])
        try:
            return self.perform(call)
        except (IndexError, ValueError):
            return {"_refused": True}

    def perform(self, call: Row) -> Row:
        match call["_op"]:
            case "_init":
                self.items = deque(maxlen=4)
            case "Resize":
                self.items = deque(self.items, call["maxlen?"])
            case "Append":
                self.items.append(call["x?"])
            case "AppendLeft":
                self.items.appendleft(call["x?"])
            case "ExtendLeft":
                self.items.extendleft(call["xs?"])
            case "Pop":
                return {"x!": self.items.pop()}
            case "PopLeft":
                return {"x!": self.items.popleft()}
            case "Remove":
                self.items.remove(call["x?"])
            case "Rotate":
                self.items.rotate(call["n?"])
            case "Get":
                return {"x!": self.items[call["i?"]]}
            case "Count":
                return {"count!": self.items.count(call["x?"]), "length!": len(self.items)}
            case other:
                raise NotImplementedError(other)
        return {}


if __name__ == "__main__":
    adapter = Adapter()
    for line in sys.stdin:
        print(json.dumps(adapter.answer(json.loads(line))), flush=True)
