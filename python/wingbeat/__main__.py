"""Hands the process over to the wingbeat command that the wheel holds."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these signals, and so would the command and every program that it runs.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "wingbeat", ["wingbeat", *sys.argv[1:]])


if __name__ == "__main__":
    main()
