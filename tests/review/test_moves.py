"""The page tells what a refit did. In a real browser."""

import re

from playwright.sync_api import expect

from review.at_the_page import cells, heading, name_it, press, said, told
from review.served import eventually

ONE_CROW = {"wren": ["wren"], "robin": ["robin"], "crow": ["rook", "jay"], "magpie": ["magpie"]}


def counts(server):
    return {each["name"]: each["count"] for each in server.ask("classes")}


def test_moved_labels_are_told_shown_and_undone(serve, visit):
    server = serve(found=ONE_CROW)
    jays = server.toy.files_of("jay")
    server.label(server.toy.files_of("rook"), 3, reviewer="ben")
    page = visit(server, "class/3")
    news = page.get_by_role("log")

    for file in jays[:3]:
        cells(page).filter(has_text=file).click(modifiers=["Control"])
    name_it(page, "r", "jay")
    expect(news).to_contain_text("3 other labels moved: 3 from crow to jay")
    expect(news.get_by_role("button")).to_have_text(["See what movedI", "UndoZ"])
    press(page, "i")
    heading(page, "What the refit moved")
    expect(cells(page, "Moved")).to_have_text([re.compile("jay.*was crow")] * 3)
    press(page, "u")
    told(page, "unknown")
    press(page, "j")

    told(page, "Undone: 3 photos: jay")
    (kept,) = said(server)
    assert kept in jays[3:]
    eventually(lambda: counts(server)["crow"] >= 13)


def test_a_class_that_a_refit_empties_is_announced_until_that_is_dismissed(serve, visit):
    server = serve(found=ONE_CROW)
    server.label(server.toy.files_of("rook"), 3, reviewer="ben")
    action = server.label(server.toy.files_of("jay")[:3], "jay", reviewer="ben")
    eventually(lambda: counts(server)["jay"] == 6)
    news = visit(server).get_by_role("log")

    server.ask("undo", {"reviewer": "ben", "action": action})
    expect(news).to_contain_text("Nothing is left in jay. 3 other labels moved: 3 from jay to crow")
    server.label(["0000.jpg"], 1, reviewer="ben")

    expect(news).to_contain_text(re.compile("Nothing is left in jay.*No other label moved"))
    expect(news).not_to_contain_text("Undo")
    news.get_by_role("button", name="Dismiss").click()
    expect(news).to_have_text("No other label moved")
