"""Orders on a fleet whose workers are killed and whose servers crash in mid-run.

    python -m benchmarks.fleet_faults [--strikes 100] [--pairs 3]

The order's skill is learned once from a scripted model and replayed with none. There are two
workers. Each order asks for a label that one phone of each worker has, so a task that started over
would show on the other phone. Every such pair has one order under way at all times.

A strike comes up to `LATEST_STRIKE` after some run's input of a random number; half are aimed at
the last three, around the commits. In turn it is a SIGKILL to that run's worker, a SIGKILL to
Temporal, and an immediate shutdown of Postgres. What was struck is started again at once, and so is
a worker that exits because a server was down as it started.

Where a task pauses, a stand-in for its owner looks at the phone and approves only if the commit in
question never arrived. A task is lost unless it ends "done" with one order, paid once, on its pair.
"""

import argparse
import asyncio
import random
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import count, cycle, islice

from benchmarks.chores import ALLOW, ORDER
from benchmarks.crashes import never_arrived
from benchmarks.fleet_lab import Lab, Machine, insisting, lab
from dejatap.fleet.client import Fleet
from dejatap.fleet.payloads import Standing
from dejatap.fleet.tickets import ticket_of
from dejatap.runs.archive import Archive
from dejatap.runs.events import Started
from dejatap.runs.journal import Journal
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone

KINDS = ("worker", "Temporal", "Postgres")
LATEST_STRIKE = 0.1
MOST_APPROVALS = 10
LONGEST_TASK = 600


@dataclass(frozen=True)
class Trial:
    standing: Standing
    approvals: int
    starts: int
    doubled: bool
    lost: bool


class Ordeal:
    def __init__(self, at: Lab, fleet: Fleet) -> None:
        self.at, self.fleet = at, fleet
        self.trials: list[Trial] = []
        self.strikes: Counter[str] = Counter()
        self.exits: Counter[str] = Counter()
        self.inputs = 0
        """Of an order that nothing disturbs."""

    async def journal(self, run: str) -> Journal:
        def read() -> Journal:
            with closing(Archive(Settings(home=self.at.folder))) as archive:
                return archive.open(run)

        return await insisting(lambda: asyncio.to_thread(read))

    async def order(self, pair: int, key: str) -> None:
        phones = [machine.phones[pair] for machine in self.at.machines]
        for phone in phones:
            phone.reset()
        ticket = ticket_of(ORDER.task(), labels=[f"pair-{pair}"], allow=ALLOW)
        await insisting(lambda: self.fleet.submit(ticket, key))
        standing, approvals = await self.see_out(key, phones)
        orders = [order for phone in phones for order in ORDER.effects(phone.state())]
        doubled = len(orders) > 1 or any(payments > 1 for _, payments in orders)
        right = standing.status == "done" and orders == ORDER.wanted(ORDER.values[0])
        starts = (await self.journal(standing.result.run)).all(Started) if standing.result else []
        self.inputs = self.inputs or sum(len(phone.inputs()) for phone in phones)
        self.trials.append(trial := Trial(standing, approvals, len(starts), doubled, not right))
        if trial.doubled or trial.lost:
            print(trial, orders, flush=True)
            await insisting(lambda: self.fleet.cancel(key))
            await self.fleet.follow(key, lambda now: now.is_over, LONGEST_TASK)

    async def see_out(self, key: str, phones: list[VirtualPhone]) -> tuple[Standing, int]:
        for approvals in count():
            standing = await self.fleet.follow(
                key,
                lambda now, seen=approvals: now.is_over or _number(now) > seen,
                LONGEST_TASK,
            )
            if _number(standing) <= approvals or approvals == MOST_APPROVALS:
                break
            journal = await self.journal(standing.result.run)
            if not all(never_arrived(phone, journal) for phone in phones):
                break
            await insisting(lambda number=approvals + 1: self.approve(key, number))
        return standing, approvals

    async def approve(self, key: str, number: int) -> None:
        if _number(await self.fleet.standing(key)) == number:
            await self.fleet.reply(key, number)

    async def reaching(self, point: int) -> Machine:
        """The machine of the next run to send its input of that number."""
        phones = [(machine, phone) for machine in self.at.machines for phone in machine.phones]
        before = [len(phone.inputs()) for _, phone in phones]
        async with asyncio.timeout(LONGEST_TASK):
            while True:
                await asyncio.sleep(0.03)
                for index, (machine, phone) in enumerate(phones):
                    now = len(phone.inputs())
                    if before[index] < point <= now:
                        return machine
                    before[index] = now

    async def strike(self, times: int) -> None:
        dice = random.Random(0)
        for kind in islice(cycle(KINDS), times):
            point = dice.randint(dice.choice((1, self.inputs - 2)), self.inputs)
            machine = await self.reaching(point)
            await asyncio.sleep(dice.uniform(0, LATEST_STRIKE))
            if kind == "worker":
                machine.worker.kill()
                machine.worker.start()
            else:
                server = self.at.temporal if kind == "Temporal" else self.at.postgres
                await asyncio.to_thread(server.restart)
            self.strikes[kind] += 1
            if self.strikes.total() % 20 == 0 and self.strikes.total() < times:
                self.report("so far")

    async def run(self, strikes: int, pairs: int) -> None:
        await self.order(0, "undisturbed")
        striking = asyncio.create_task(self.strike(strikes))

        async def ordering(pair: int) -> None:
            for number in count():
                if striking.done():
                    return
                await self.order(pair, f"order-{pair}-{number}")

        supervising = asyncio.create_task(self.supervise())
        await asyncio.gather(striking, *map(ordering, range(pairs)))
        supervising.cancel()

    async def supervise(self) -> None:
        while not await asyncio.sleep(0.5):
            for worker in (machine.worker for machine in self.at.machines):
                if worker.process.poll() is not None:
                    self.exits["after it was ready" if worker.is_ready else "as it started"] += 1
                    worker.start()

    def report(self, title: str) -> None:
        trials, approvals = self.trials, Counter(each.approvals for each in self.trials)
        print(
            f"{title}: strikes: {self.strikes.total()} {dict(self.strikes)}; orders: {len(trials)};"
            f" resumed: {sum(each.starts > 1 for each in trials)};"
            f" lost tasks: {sum(each.lost for each in trials)};"
            f" double orders: {sum(each.doubled for each in trials)};"
            f" by approvals needed: {dict(sorted(approvals.items()))};"
            f" a worker exited by itself: {dict(self.exits) or 0}",
            flush=True,
        )


def _number(standing: Standing) -> int:
    return standing.question.number if standing.question else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strikes", type=int, default=100)
    parser.add_argument("--pairs", type=int, default=3)
    options = parser.parse_args()
    with lab(2, options.pairs, DEJATAP_SCREENSHOTS="never") as at:
        ORDER.teach(at.machines[-1].phones[0], at.folder)

        async def endure(fleet: Fleet) -> Ordeal:
            ordeal, began = Ordeal(at, fleet), time.monotonic()
            try:
                await ordeal.run(options.strikes, options.pairs)
            finally:
                ordeal.report(f"in {time.monotonic() - began:.0f} s")
            return ordeal

        trials = at.temporal.call(endure).trials
    raise SystemExit(any(each.lost or each.doubled for each in trials))


if __name__ == "__main__":
    main()
