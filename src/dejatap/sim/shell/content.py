"""`content`, whose one provider is the Portal app's."""

from itertools import pairwise

from dejatap.sim.shell.call import Call, Program
from dejatap.sim.wire import portal


def content(call: Call) -> int:
    authority, _, path = call.option("--uri").removeprefix("content://").partition("/")
    if not authority or authority != call.phone.system.portal:
        return call.fail(
            f"Error while accessing provider:{authority}",
            f"java.lang.IllegalStateException: Could not find provider: {authority}",
            status=0,
        )
    if call.args[0] == "query":
        return call.say(f"Row: 0 result={portal.encoded(portal.get(call.phone, path))}")
    if call.args[0] != "insert":
        raise ValueError
    binds = (word.split(":", 2) for flag, word in pairwise(call.args) if flag == "--bind")
    # `content insert` prints nothing, even when the app reports a failure.
    portal.post(call.phone, path, {name: value for name, _, value in binds})
    return 0


PROGRAMS: dict[str, Program] = {"content": content}
