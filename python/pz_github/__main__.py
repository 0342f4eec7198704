"""`python -m pz_github` is the program `pz-github`."""

import os
import signal
import subprocess
import sys

from pz_github._program import program_path

if __name__ == "__main__":
    command = [str(program_path()), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows has no exec. Its console gives Ctrl-C to the program too.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
