"""Searching in a real browser, and the choice of covers."""

from playwright.sync_api import expect
from toy_runs import KINDS

from review.at_the_page import cells, heading, name_it, press, said, told


def test_results_are_found_by_group_example_and_words_and_are_answered(serve, visit):
    crows = {"lineage": ("bird", "crow")}
    server = serve(described={"rook": crows, "jay": crows})
    page = visit(server)
    results, within = cells(page, "Results"), page.get_by_label("Class or group")

    press(page, "g", "f")
    expect(page.get_by_label("Words")).to_be_focused()
    within.fill("walruses")
    within.press("Enter")
    expect(page.get_by_text('no class or group "walruses"')).to_be_visible()
    within.fill("Crows")
    within.press("Enter")
    expect(results).to_have_count(KINDS["rook"] + KINDS["jay"])
    expect(results.first).to_be_focused()
    press(page, "a", "c")
    told(page, "14 photos: confirmed")
    assert said(server) == {f: [k] for k in ("rook", "jay") for f in server.toy.files_of(k)}

    page.goto(f"{server.origin}/#/search/like={server.digests[server.toy.files_of('magpie')[0]]}")
    heading(page, "Similar photos")
    expect(results.first).to_be_focused()
    press(page, "Space", *["Shift+ArrowRight"] * 3)
    name_it(page, "r", "wren")
    told(page, "4 photos: wren")
    assert [said(server)[file] for file in server.toy.files_of("magpie")] == [["wren"]] * 4

    press(page, "/")
    page.keyboard.type("?!\n")
    expect(page.get_by_text("The search has no words")).to_be_visible()


def test_a_cover_is_the_best_shot_of_the_surest(server):
    lead, *others = server.ask("classes/1")["covers"]
    rivals = lead.removeprefix("best/").split(",")
    ranked = server.ask("classes/1/photos?order=best")

    assert len({*rivals, *others}) == 7
    assert sorted(ranked) == sorted(server.ask("classes/1/photos?order=sure"))
    best = server.request(f"/api/pictures/{min(rivals, key=ranked.index)}/small")[1]
    assert server.request(f"/api/pictures/{lead}/small")[1] == best
