"""Runs the `finename` command, and reads what it wrote, as a user or their script would."""

import csv
import io
import json
import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from finename import Progress
from finename.cli import main


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    def succeeded(self) -> "Outcome":
        assert self.status == 0, self.err
        return self

    def refusal(self) -> str:
        """The one sentence with which the command gave up."""
        assert self.status == 1, self.err
        assert "Traceback" not in self.out + self.err, self.err
        sentence = self.err.splitlines()[-1]
        assert sentence.endswith("."), self.err
        assert ". " not in sentence, self.err
        return sentence


def command(*arguments) -> Outcome:
    """Run the command in this process. What would be a traceback is raised."""
    out, err, code = io.StringIO(), io.StringIO(), None
    with (
        patch.object(sys, "argv", ["finename", *map(str, arguments)]),
        patch.dict(os.environ),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code
    if isinstance(code, str):  # Python prints such a code, and exits with 1.
        return Outcome(1, out.getvalue(), f"{err.getvalue()}{code}\n")
    return Outcome(code or 0, out.getvalue(), err.getvalue())


class Process:
    """The command in a process of its own, with its output redirected.

    `prelude` is Python code that runs first, and keywords are environment variables.
    """

    def __init__(self, *arguments, prelude: str = "", **variables) -> None:
        program = f"{prelude}\nfrom finename.cli import main\nmain()"
        self._popen = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {name: str(value) for name, value in variables.items()},
        )

    def kill(self) -> None:
        self._popen.kill()
        self._popen.wait()

    def first_note(self) -> str:
        return self._popen.stderr.readline().decode("utf-8")

    def finish(self) -> Outcome:
        with self._popen:
            try:
                out, err = self._popen.communicate(timeout=900)
            finally:
                self._popen.kill()
        return Outcome(self._popen.returncode, out.decode("utf-8"), err.decode("utf-8"))


def imports_of(*arguments, **variables) -> set[str]:
    """The top-level packages that the command imports on its way to success."""
    prelude = "import atexit, sys; atexit.register(lambda: print('\\n', *sys.modules))"
    outcome = Process(*arguments, prelude=prelude, **variables).finish().succeeded()
    return {module.partition(".")[0] for module in outcome.out.splitlines()[-1].split()}


class Watcher(Progress):
    """Keeps the `notes` of a job, and the steps done in each of its `tasks`."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.tasks: dict[str, int] = {}

    def note(self, message):
        self.notes.append(message)

    @contextmanager
    def task(self, title, total):
        def advance(steps):
            self.tasks[title] += steps

        self.tasks.setdefault(title, 0)
        yield advance


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def rows(run: Path) -> dict[str, dict[str, str]]:
    """The rows of a run's `labels.csv`, by file."""
    return {row["file"]: row for row in table(run / "labels.csv")}


def summary(run: Path) -> dict:
    return json.loads((run / "summary.json").read_bytes())


def names_by_file(labels) -> dict[str, str | None]:
    return {label.file: label.label for label in labels}


def contents(folder: Path) -> dict[Path, bytes | None]:
    """All that is under `folder`, to compare before and after."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def lacking(reason: str) -> None:
    """Skip a test for want of something on this machine. CI must have everything."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
