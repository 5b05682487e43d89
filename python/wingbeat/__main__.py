"""Hands the process over to the wingbeat command that the wheel holds."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    if sys.platform == "win32":  # where exec would not wait for the command
        sys.exit(subprocess.call([Path(__file__).parent / "wingbeat.exe", *sys.argv[1:]]))
    # Python ignores these signals, and so would the command and every program that it runs.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "wingbeat", ["wingbeat", *sys.argv[1:]])


if __name__ == "__main__":
    main()
