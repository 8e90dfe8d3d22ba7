"""Dropping what is no longer worth keeping of ended runs."""

from dejatap.runs.database import Database
from dejatap.runs.order import Order


def old_runs(database: Database, keep: int, before: float) -> list[str]:
    beyond = database.run(
        "select started from runs where pruned = 0 order by started desc limit 1 offset ?", [keep]
    )
    # `final` is tested here, or the database would walk every run that ever ended.
    rows = database.run(
        "select id, final from runs where pruned = 0 and started <= ?",
        [max([before, *(started for (started,) in beyond)])],
    )
    return [run for run, final in rows if final]


def prune(database: Database, run: str) -> None:
    sql = database.run
    with database.transaction():
        # Or a screen would go just as another run takes it up.
        database.claim("blobs")
        # Another process may have pruned it since it was listed.
        if not (rows := sql("select body from runs where id = ? and pruned = 0", [run])):
            return
        sql(
            "delete from blobs where digest in (select digest from blob_uses where run = ?)"
            " and not exists (select 1 from blob_uses u"
            " where u.digest = blobs.digest and u.run != ?)",
            [run, run],
        )
        sql("delete from blob_uses where run = ?", [run])
        sql("delete from events where run = ? and kind not in ('committing', 'ended')", [run])
        sql("update runs set pruned = 1 where id = ?", [run])
        order = Order.model_validate_json(rows[0][0])
        keyed = order.key and not _has_later_round(database, order)
        if not keyed and not sql("select 1 from commits where run = ?", [run]):
            sql("delete from runs where id = ?", [run])
            sql("delete from events where run = ?", [run])
    database.forget_lock(run)


def _has_later_round(database: Database, order: Order) -> bool:
    """A loop goes on from its last round, so the keys of the others are never asked for."""
    later = order.round and f"{order.round.loop}#{order.round.number + 1}"
    return bool(later and database.run("select 1 from runs where key = ?", [later]))
