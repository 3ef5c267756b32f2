#!/usr/bin/python3
"""Prints docs/cli.md, from the help of the given celltaxa program. A test checks that the page is current."""

import re
import subprocess
import sys
from collections.abc import Iterator

INTRODUCTION = """\
# The command line

<!-- Written by: scripts/cli_reference.py build/celltaxa >docs/cli.md -->

A command talks to the server that `--server` names. Without one it uses the data folder, through the
server that holds it or else through one of its own, so many commands can share a folder at once.

Results go to standard output, and remarks and progress to standard error. The exit code is 0 on
success, 1 on an error, and 2 on a command line that is not understood. With `--json`, the result is one
line of JSON for each input, with the fields of the messages in `proto/`.
"""


def sections_of(command: list[str]) -> tuple[str, dict[str, list[tuple[str, str]]]]:
    """A command's summary, and the entries under each heading of its help."""
    text = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True).stdout
    # An entry's meaning starts in column 30, on the next line if its name is too long for that.
    summary, *blocks = text.strip().split("\n\n")
    sections = {}
    for block in blocks:
        entries = re.findall(r"^  (\S.*\n {30}|\S.{27})(.+)", block, re.MULTILINE)
        heading = block.split(":")[0].strip()
        sections[heading] = [(name.strip(), meaning) for name, meaning in entries if not name.startswith("-h,")]
    return summary.splitlines()[0].rstrip("."), sections


def table(entries: list[tuple[str, str]]) -> str:
    rows = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in entries)
    return f"\n| argument | meaning |\n|---|---|\n{rows}" if entries else ""


def pages(command: list[str]) -> Iterator[str]:
    summary, sections = sections_of(command)
    if len(command) == 1:
        yield f"## Every command\n{table(sections['Common options'])}"
    else:
        entries = sections.get("Positionals", []) + sections.get("Options", [])
        yield f"{'#' * len(command)} {' '.join(command[1:])}\n\n{summary}.\n{table(entries)}"
    for name, _ in sections.get("Subcommands", []):
        yield from pages([*command, name])


if __name__ == "__main__":
    print("\n".join([INTRODUCTION, *pages([sys.argv[1]])]), end="")
