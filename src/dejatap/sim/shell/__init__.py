"""The phone's shell and its programs. Nothing here ever runs on the host."""

from dejatap.sim.shell import apps, content, dumpsys, files, reading, system, text, touch
from dejatap.sim.shell.call import Program

PROGRAMS: dict[str, Program] = {
    name: program
    for module in (apps, content, dumpsys, files, reading, system, text, touch)
    for name, program in module.PROGRAMS.items()
}
