"""A lane's end of the pipe: each JSON line names a method, and is answered with its time."""

import json
import os
import re
import sys
import time
from pathlib import Path


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():
        # On Linux, getrusage would report the parent's size at the fork, if that is greater.
        return int(re.search(r"VmHWM:\s+(\d+)", status.read_text(encoding="utf-8"))[1]) / 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def serve(worker: object) -> None:
    """`worker.run` returns what stopped it, or "" if it holds the task done."""
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as replies:
        # The peers print as they go.
        os.dup2(2, 1)
        for line in sys.stdin:
            request = json.loads(line)
            method = getattr(worker, request.pop("method"))
            start = time.perf_counter()
            stopped = method(**request)
            seconds = time.perf_counter() - start
            reply = {"seconds": seconds, "stopped": stopped, "megabytes": peak_megabytes()}
            print(json.dumps(reply), file=replies, flush=True)
