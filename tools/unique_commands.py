"""usage: unique_commands.py COMPILE_COMMANDS FOLDER

Writes a compilation database to FOLDER with one command for each tracked C file, and prints those
files. clang-tidy would otherwise check generated code, and a file once for each of its targets.
"""

import json
import subprocess
import sys
from pathlib import Path


def main(database: str, folder: str) -> None:
    listing = subprocess.check_output(["git", "ls-files", "*.c"], text=True)
    tracked = {Path(name).resolve() for name in listing.splitlines()}
    commands = {
        command["file"]: command
        for command in reversed(json.loads(Path(database).read_text()))
        if Path(command["file"]).resolve() in tracked
    }
    Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))
    print(*sorted(commands), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
