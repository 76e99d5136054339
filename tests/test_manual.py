"""The manual's tutorial works, its links lead somewhere, and its commands and options exist."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name
from urllib.request import ProxyHandler, build_opener

import pytest
import typer
from as_a_user import command, rows, summary, table

import finename
from finename import metrics
from finename.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The developers' page is full of other programs' options.
USERS_PAGES = [page for page in PAGES if page.name != "development.md"]
OF_OTHER_PROGRAMS = {"--dist", "--torch-backend"}

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def prose_of(page: Path) -> str:
    return FENCED.sub("", text_of(page))


def typed_in(block: str) -> list[list[str]]:
    """The arguments of each `finename` command in a block of shell lines."""
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines())
    return [words[words.index("finename") + 1 :] for words in lines if "finename" in words]


@pytest.mark.slow
def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = text_of(ROOT / "docs" / "tutorial.md")

    for block in FENCED.finditer(tutorial):
        if block[1] == "text":
            name = re.findall(r"save these lines as `(.+?)`", tutorial[: block.start()])[-1]
            Path(name).write_text(block[2], encoding="utf-8")
            continue
        for arguments in typed_in(block[2]):
            if arguments[0] == "review":
                open_and_stop(arguments)
            else:
                command(*arguments).succeeded()

    labels, listed = rows(Path("finename-demo/run")), rows(Path("listed-run"))
    for file in ("motorcycle_left.png", "motorcycle_right.png"):
        assert labels[file]["label"] == "red motorcycle"
        assert Path("sorted", "red motorcycle", file).is_file()
    assert listed["chelsea.png"]["label"] == "tabby cat"
    assert listed["coffee.png"]["status"] == "unknown"
    assert "walrus" in summary(Path("listed-run"))["not_found"]
    again = {row["file"]: row["label"] for row in table(Path("again.csv"))}
    assert again == {file: row["label"] for file, row in labels.items()}


def open_and_stop(arguments: list[str]) -> None:
    program = [sys.executable, "-m", "finename", *arguments, "--no-browser"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().removeprefix("Review at ").strip()
            with build_opener(ProxyHandler({})).open(address, timeout=60) as page:
                assert page.status == 200
        finally:
            server.terminate()
        assert server.wait(timeout=60) == 0


def links_of(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each relative link."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@each_of(PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), file


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links_of(PAGES[0])}

    assert {page.resolve() for page in PAGES[1:]} <= linked


def options_by_command(group, path: tuple[str, ...] = ()) -> dict[tuple[str, ...], set[str]]:
    own = {name for each in group.params for name in (*each.opts, *each.secondary_opts)}
    found = {path: own | {"--help"}}
    for name, each in getattr(group, "commands", {}).items():
        found |= options_by_command(each, (*path, name))
    return found


@each_of(USERS_PAGES)
def test_every_command_and_option_exists(page):
    options = options_by_command(typer.main.get_command(app))
    blocks = [block for language, block in FENCED.findall(text_of(page)) if language == "sh"]
    spans = [span.split() for span in re.findall(r"`([^`]+)`", prose_of(page))]
    typed = [arguments for block in blocks for arguments in typed_in(block)]
    typed += [words[1:] for words in spans if words[:1] == ["finename"] and words[1:]]
    typed += [words for words in spans if tuple(words[:1]) in options]

    for words in typed:
        path = max((each for each in options if tuple(words[: len(each)]) == each), key=len)
        is_group = any(each[:-1] == path for each in options if each)
        following = words[len(path) : len(path) + 1]
        assert not (is_group and following and re.match("[a-z]", following[0])), words
        assert set(OPTION.findall(" ".join(words))) <= options[path], words
    mentioned = set(OPTION.findall(prose_of(page))) - OF_OTHER_PROGRAMS
    assert mentioned <= set().union(*options.values())


def test_the_python_page_names_all_that_is_public():
    page = text_of(ROOT / "docs" / "reference" / "python.md")
    functions = [name for name in metrics.__all__ if name.islower()]

    assert [name for name in (*finename.__all__, *functions) if name not in page] == []


def test_the_developers_page_names_functions_that_exist():
    named = re.findall(r"`([\w/]+)\.py: ([\w.]+)`", text_of(ROOT / "docs" / "development.md"))

    assert len(named) > 20
    for path, name in named:
        assert resolve_name(f"finename.{path.replace('/', '.')}:{name}")
