"""A task that an earlier release began must go on under this one. Never record these anew."""

import asyncio
import json
from pathlib import Path

import pytest

pytest.importorskip("temporalio", reason="the fleet extra is not installed")

from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from dejatap.fleet.workflow import Task


@pytest.mark.parametrize("name", ["approved_twice", "cancelled", "loop_round", "unplugged"])
def test_a_stored_history_replays(name):
    stored = json.loads((Path(__file__).with_name("histories") / f"{name}.json").read_bytes())
    replayer = Replayer(
        workflows=[Task],
        data_converter=pydantic_data_converter,
        workflow_runner=UnsandboxedWorkflowRunner(),
    )
    history = WorkflowHistory.from_json(stored.pop("workflowId"), stored)
    replayed = asyncio.run(replayer.replay_workflow(history, raise_on_replay_failure=False))
    assert replayed.replay_failure is None
