"""The race's own lanes still come out right, and its judge can tell when they do not."""

from contextlib import closing
from dataclasses import replace

from benchmarks.race import samples
from benchmarks.race.lanes import LANES
from benchmarks.race.report import report
from benchmarks.race.seat import Seat
from benchmarks.race.tasks import SEARCH, TASKS


def test_the_script_and_both_runs_of_dejatap_finish_the_shortest_task(tmp_path):
    with closing(Seat(LANES["script"], latency="none")) as seat:
        seat.start_up()
        script = seat.run(SEARCH)
        mistaken = seat.run(replace(SEARCH, truth={"searches": ["睡袋"]}))
    with closing(Seat(LANES["first"], latency="none")) as seat:
        seat.start_up()
        first = seat.teach(SEARCH, tmp_path / "lesson")
    with closing(Seat(LANES["second"], latency="none")) as seat:
        seat.start_up(tmp_path / "lesson")
        second = seat.run(SEARCH)

    assert list(TASKS) == [4, 12, 22]
    assert [each.outcome for each in (script, first, second)] == ["right"] * 3
    assert mistaken.outcome == "wrong"
    assert first.calls == 4 + 1
    assert script.calls == second.calls == 0
    samples.save([script, first, second], tmp_path / "race.json")
    ratio = f"| Second run / script | at most 1.10 | {second.seconds / script.seconds:.2f}"
    assert any(line.startswith(ratio) for line in report(samples.load(tmp_path / "race.json")))
