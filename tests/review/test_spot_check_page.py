"""The spot check with corrections, a second reviewer and a cut connection, in a real browser."""

from contextlib import closing

from playwright.sync_api import expect
from toy_runs import SURVEY, toy_survey

from finename.curation.spot_check import current_spot_check
from finename.run.folder import Run
from review.at_the_page import heading, press, said
from review.served import served


def start(visit, server, size):
    page = visit(server, "spot-check")
    page.get_by_label("Photos").fill(str(size))
    press(page, "Enter")
    checked(page, f"0 of {size}")
    return page


def checked(page, count):
    expect(page.get_by_text(f"{count} checked")).to_be_visible()


def dealt(server, tab):
    """The file that a tab is asked about."""
    digest = server.ask(f"spot-check?tab={tab}")["next"]["digest"]
    return next(file for file, own in server.digests.items() if own == digest)


def drawn(server):
    """The files of the check, in order."""
    files = {digest: file for file, digest in server.digests.items()}
    with closing(Run(server.toy.run)) as run:
        return [files[digest] for digest in current_spot_check(run).draw.digests]


def check(server, file, *classes, reviewer):
    server.ask(
        "label", server.labels([file], *classes, reviewer=reviewer) | {"drawn": "spot check"}
    )


def choose(page, name):
    press(page, str(1 + page.locator(".candidate b").all_inner_texts().index(name)))


def test_corrections_count_and_a_finished_check_outlives_the_next(serve, visit):
    server = serve()
    server.label(server.toy.truth, "dodo")
    page = start(visit, server, 1)

    choose(page, "dodo")

    expect(page.get_by_label("Estimate")).to_contain_text("Labels that are right100%")
    expect(page.get_by_label("Estimate")).to_contain_text("The machine alone: 0% (")
    press(page, "n")
    heading(page, "What is in this photo?")
    expect(page.get_by_label("Earlier checks")).to_contain_text("100% (")


def test_another_reviewers_answer_never_swaps_the_photo(server, visit):
    page = start(visit, server, 3)
    shown, following, _ = drawn(server)
    assert dealt(server, "ben") == following

    check(server, shown, "dodo", reviewer="ben")
    checked(page, "1 of 3")
    choose(page, "rook")

    expect(page.get_by_role("status")).to_contain_text("rook")
    assert said(server) == {shown: ["rook"]}


def test_two_reviewers_who_start_at_once_share_one_check(server):
    server.wait_for_vectors()
    for size in (3, 5):
        server.ask("spot-check", {"size": size, "follows": ""})
    assert server.ask("spot-check")["size"] == 3


def test_an_undone_answer_brings_its_photo_back(server, visit):
    page = start(visit, server, 3)
    choose(page, "rook")
    checked(page, "1 of 3")

    press(page, "z")
    checked(page, "0 of 3")
    choose(page, "jay")

    checked(page, "1 of 3")
    assert said(server) == {drawn(server)[0]: ["jay"]}


def test_it_goes_on_after_a_cut(server, visit):
    page = start(visit, server, 3)
    page.route("**/api/**", lambda route: route.abort())
    choose(page, "rook")
    expect(page.get_by_text("No server")).to_be_visible()
    press(page, "x")  # The next photo has not been seen.

    page.unroute("**/api/**")
    checked(page, "1 of 3")
    choose(page, "jay")

    checked(page, "2 of 3")
    assert said(server) == dict(zip(drawn(server), (["rook"], ["jay"]), strict=False))


def test_whole_frames_are_asked_about_without_their_boxes(tmp_path, visit):
    with served(toy_survey(tmp_path)) as server:
        page = visit(server, "spot-check")
        page.get_by_label("Whole frames").check()
        press(page, "Enter")

        for answered in range(len(SURVEY)):
            checked(page, f"{answered} of {len(SURVEY)}")
            heading(page, "What is in this photo?")
            assert "empty frame" not in page.locator(".candidate b").all_inner_texts()
            press(page, "Delete")

        expect(page.get_by_text(f"The check of {len(SURVEY)} frames is finished")).to_be_visible()
