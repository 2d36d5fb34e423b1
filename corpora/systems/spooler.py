"""A print spooler, as `spooler.tex` specifies it."""

from dataclasses import dataclass, field
from random import Random

from protocol import BaseAdapter, Row, names, serve, some

CAPACITY = 6
REMEMBERED = 3
MAX_STREAK = 2


@dataclass
class Spooler:
    """One list holds both lanes: its first `urgent` jobs are the urgent ones."""

    jobs: list[str] = field(default_factory=list)
    urgent: int = 0
    history: list[str] = field(default_factory=list)
    streak: int = 0

    def room(self) -> int:
        return CAPACITY - len(self.jobs)

    def submit(self, job: str, is_urgent: bool) -> str:
        if job in self.jobs:
            return "duplicate"
        if self.room() <= 0:
            return "full"
        if is_urgent:
            self.jobs.insert(self.urgent, job)
            self.urgent += 1
        else:
            self.jobs.append(job)
        return "ok"

    def print_next(self) -> str | None:
        if len(self.jobs) == 0:
            return None
        starving = self.streak >= MAX_STREAK and len(self.jobs) > self.urgent
        if self.urgent > 0 and not starving:
            job = self.jobs.pop(0)
            self.urgent -= 1
            self.streak = min(self.streak + 1, MAX_STREAK)
        else:
            job = self.jobs.pop(self.urgent)
            self.streak = 0
        self.history.insert(0, job)
        if len(self.history) > REMEMBERED:
            self.history.pop()
        return job

    def place(self, job: str) -> int:
        for index, other in enumerate(self.jobs):
            if other == job:
                return index + 1
        return 0

    def cancel(self, job: str) -> str:
        place = self.place(job)
        if place == 0:
            return "unknown"
        del self.jobs[place - 1]
        if place <= self.urgent:
            self.urgent -= 1
        return "ok"

    def hurry(self, job: str) -> str:
        index = self.place(job) - 1
        if index < self.urgent:
            return "unknown"
        if index == self.urgent:
            self.urgent += 1
        else:
            self.jobs[index] = self.jobs[index - 1]
            self.jobs[index - 1] = job
        return "ok"

    def copies(self, job: str) -> int:
        return sum(1 for printed in self.history if printed == job)


class Adapter(BaseAdapter):
    def __init__(self) -> None:
        self.spooler = Spooler()

    def load(self, state: Row) -> None:
        jobs = state["fast"] + state["slow"]
        self.spooler = Spooler(jobs, len(state["fast"]), list(state["history"]), state["streak"])

    def state(self) -> Row:
        spooler = self.spooler
        fast, slow = spooler.jobs[: spooler.urgent], spooler.jobs[spooler.urgent :]
        return {"fast": fast, "slow": slow, "history": list(spooler.history), "streak": spooler.streak}

    def call(self, op: str, row: Row) -> Row:
        spooler = self.spooler
        match op:
            case "Submit":
                return {"reply!": spooler.submit(row["job?"], row["lane?"] == "urgent")}
            case "Print":
                job = spooler.print_next()
                return {"printed!": [] if job is None else [job]}
            case "Cancel":
                return {"reply!": spooler.cancel(row["job?"])}
            case "Hurry":
                return {"reply!": spooler.hurry(row["job?"])}
            case _:
                place, copies = spooler.place(row["job?"]), spooler.copies(row["job?"])
                return {"place!": place, "copies!": copies, "room!": spooler.room()}

    @staticmethod
    def random_state(rng: Random) -> Row:
        jobs, history = some(rng, names("JOB", 8)), rng.choices(names("JOB", 8), k=rng.randint(0, 3))
        urgent = rng.randint(0, len(jobs))
        return {"fast": jobs[:urgent], "slow": jobs[urgent:], "history": history, "streak": rng.randint(0, 2)}

    @staticmethod
    def random_inputs(rng: Random) -> dict[str, Row]:
        job = {"job?": rng.choice(names("JOB", 8))}
        lane = {"lane?": rng.choice(["urgent", "normal"])}
        return {"Submit": job | lane, "Print": {}, "Cancel": job, "Hurry": job, "Locate": job}


if __name__ == "__main__":
    serve(Adapter)
