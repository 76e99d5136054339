"""What the page offers after an answer, and says of the work that is left. In a real browser."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from finename import Progress
from finename.run.folder import Run
from review.at_the_page import cells, files_in, heading, name_it, press, said, skip_to, told


@pytest.fixture
def server(serve):
    found = {"wren": ["wren"], "crow": ["rook"], "jay": ["jay"]}
    return serve({"wren": 12, "rook": 8, "jay": 6}, found=found)


@pytest.fixture
def no_refit(server):
    """A refit could move photos at any moment, and so change an offer."""
    with closing(Run(server.toy.run)) as run, run.fitting(Progress()):
        yield


@pytest.mark.usefixtures("no_refit")
def test_one_answer_offers_to_rename_a_pure_class(server, visit):
    page = visit(server, "class/2")
    first = files_in(cells(page))[0]

    name_it(page, "r", "rook")
    told(page, "Rename all 7 photos of crow to rook?")
    expect(page.get_by_role("status")).not_to_contain_text("may be")
    press(page, "k")

    heading(page, "rook")
    assert [(each["name"], each["count"]) for each in server.ask("classes")][1] == ("rook", 8)
    assert said(server) == {first: ["rook"]}
    press(page, "z")
    told(page, "Undone: crow merged into rook")


@pytest.mark.usefixtures("no_refit")
def test_the_offer_to_rename_ends_when_another_reviewer_confirms_the_class(server, visit):
    page = visit(server, "class/2")
    files = files_in(cells(page))
    name_it(page, "r", "rook")
    told(page, "Rename all")

    server.label(files[-1:], 2, reviewer="ben")

    expect(page.get_by_role("status")).not_to_contain_text("Rename all")


def test_the_queues_progress_lasts_and_says_when_to_stop(serve, visit):
    server = serve(noise=6)
    page = visit(server, "queue")
    progress = page.get_by_role("group", name="Progress")
    skip_to(page, "What is in this photo?")
    press(page, "u")
    told(page, "unknown")

    page.reload()

    expect(progress).to_have_text(re.compile(r"1 answered.*about \d+ wrong labels$"))
    for kind in set(server.toy.truth.values()):
        server.label(server.toy.files_of(kind), kind, reviewer="ben")
    expect(progress).to_have_text(re.compile("40 answered.*less than one.*would mend little"))
