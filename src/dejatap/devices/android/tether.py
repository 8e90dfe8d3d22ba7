"""A script that runs a command for as long as its own standard input stays open.

A pipe closes however its writer dies, and on every system, so the command cannot outlive it.
"""

import subprocess
import sys

if __name__ == "__main__":
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    try:
        sys.stdin.buffer.read()
    finally:
        child.kill()
        child.wait()
