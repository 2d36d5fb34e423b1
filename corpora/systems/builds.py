"""A build tool's dependency graph, as `builds.tex` specifies it."""

from collections import deque
from dataclasses import dataclass, field
from random import Random

from protocol import BaseAdapter, Row, names, serve, some


@dataclass
class Project:
    needs: dict[str, list[str]] = field(default_factory=dict)
    users: dict[str, list[str]] = field(default_factory=dict)
    stale: set[str] = field(default_factory=set)

    def declare(self, target: str) -> int:
        if target not in self.needs:
            self.needs[target] = []
            self.users[target] = []
            self.stale.add(target)
        return len(self.needs)

    def reaches(self, start: str, goal: str) -> bool:
        if start == goal:
            return True
        return any(self.reaches(step, goal) for step in self.needs[start])

    def depend(self, target: str, on: str) -> str:
        if target not in self.needs or on not in self.needs:
            return "unknown"
        if self.reaches(on, target):
            return "cycle"
        if on not in self.needs[target]:
            self.needs[target].append(on)
            self.users[on].append(target)
        self.stale.add(target)
        return "ok"

    def touch(self, target: str) -> list[str]:
        if target not in self.users:
            return []
        spoilt, seen, queue = [], {target}, deque([target])
        while len(queue) > 0:
            current = queue.popleft()
            if current not in self.stale:
                self.stale.add(current)
                spoilt.append(current)
            for user in self.users[current]:
                if user in seen:
                    continue
                seen.add(user)
                queue.append(user)
        return spoilt

    def build(self, target: str) -> list[str]:
        built = []
        for need in self.needs.get(target, []):
            built += self.build(need)
        if target in self.stale:
            self.stale.remove(target)
            built.append(target)
        return built

    def remove(self, target: str) -> str:
        if target not in self.needs:
            return "unknown"
        if len(self.users[target]) > 0:
            return "needed"
        for need in self.needs.pop(target):
            self.users[need].remove(target)
        del self.users[target]
        self.stale.discard(target)
        return "ok"

    def ready(self) -> list[str]:
        return [target for target in self.stale if all(need not in self.stale for need in self.needs[target])]

    def redundant(self) -> int:
        count = 0
        for direct in self.needs.values():
            for need in direct:
                for other in direct:
                    if other != need and self.reaches(other, need):
                        count += 1
                        break
        return count


class Adapter(BaseAdapter):
    def __init__(self) -> None:
        self.project = Project()

    def load(self, state: Row) -> None:
        needs = {target: [b for a, b in state["needs"] if a == target] for target in state["targets"]}
        users = {target: [a for a, b in state["needs"] if b == target] for target in state["targets"]}
        self.project = Project(needs, users, set(state["stale"]))

    def state(self) -> Row:
        needs = sorted({(target, need) for target, direct in self.project.needs.items() for need in direct})
        return {"targets": sorted(self.project.needs), "stale": sorted(self.project.stale), "needs": needs}

    def call(self, op: str, row: Row) -> Row:
        project = self.project
        match op:
            case "Declare":
                return {"count!": project.declare(row["t?"])}
            case "Depend":
                return {"reply!": project.depend(row["t?"], row["on?"])}
            case "Touch":
                return {"spoilt!": sorted(set(project.touch(row["t?"])))}
            case "Build":
                return {"built!": sorted(set(project.build(row["t?"])))}
            case "Remove":
                return {"reply!": project.remove(row["t?"])}
            case _:
                return {"ready!": sorted(project.ready()), "redundant!": project.redundant()}

    @staticmethod
    def random_state(rng: Random) -> Row:
        targets = some(rng, names("TARGET", 6))
        needs = some(rng, [[a, b] for index, a in enumerate(targets) for b in targets[:index]])
        return {"targets": targets, "stale": some(rng, targets), "needs": needs}

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        target, on = ({name: rng.choice(names("TARGET", 6))} for name in ("t?", "on?"))
        return {
            "Declare": target,
            "Depend": target | on,
            "Touch": target,
            "Build": target,
            "Remove": target,
            "Survey": {},
        }


if __name__ == "__main__":
    serve(Adapter)
