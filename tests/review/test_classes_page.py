"""The classes, and one class, in a real browser."""

import re
from contextlib import closing

from playwright.sync_api import expect

from finename import Progress
from finename.run.folder import Run
from review.at_the_page import cells, files_in, heading, name_it, press, said, told

ONE_CROW = {"wren": ["wren"], "robin": ["robin"], "crow": ["rook", "jay"], "magpie": ["magpie"]}


def test_classes_are_searched_renamed_and_merged_and_keep_their_ids(server, visit):
    page = visit(server)
    classes = cells(page, "Classes")
    expect(classes).to_contain_text(["wren12 photos", "robin10 photos", "rook", "jay", "magpie"])
    expect(classes.first.locator("img").first).to_have_js_property("naturalWidth", 64)
    assert server.token not in page.url

    press(page, "/", "r", "o")
    expect(classes).to_contain_text(["robin", "rook"])
    expect(classes).to_have_count(2)
    press(page, "Enter")
    name_it(page, "n", "redbreast")
    expect(classes.first).to_contain_text("redbreast")
    press(page, "Space", "ArrowRight", "Space")
    name_it(page, "m", "redb")

    expect(classes).to_have_text([re.compile("redbreast18 photos")])
    assert [(c["id"], c["name"]) for c in server.ask("classes")][:2] == [
        (2, "redbreast"),
        (1, "wren"),
    ]
    press(page, "z")
    expect(classes).to_contain_text(["redbreast10 photos", "rook8 photos"])


def test_every_answer_is_given_by_keys_and_undone_after_a_reload(server, visit):
    page = visit(server, "class/1")
    files = files_in(cells(page))

    press(page, "Space", "Shift+ArrowRight", "c", "u", "x")
    name_it(page, "r", "mag")
    name_it(page, "e", "rook")
    expect(page.get_by_role("combobox", name="Either rook or…")).to_be_focused()
    page.keyboard.type("jay\n")
    told(page, "rook or jay")

    names = [["wren"], ["wren"], [], ["not a subject"], ["magpie"], ["rook", "jay"]]
    assert said(server) == dict(zip(files, names, strict=False))
    expect(cells(page)).to_contain_text(
        ["checked", "checked", "unknown", "→ not a subject", "→ magpie", "either"]
    )
    page.reload()
    heading(page, "wren")
    press(page, "z", "Control+z", "z", "z")
    told(page, "Undone: 1 photo: unknown")
    assert said(server) == {files[0]: ["wren"], files[1]: ["wren"]}


def test_the_mouse_selects_and_a_new_name_is_completed_from_the_lexicon(server, visit):
    page = visit(server, "class/2")
    files = files_in(cells(page))

    cells(page).nth(0).click()
    cells(page).nth(2).click(modifiers=["Shift"])
    cells(page).nth(1).click(modifiers=["Control"])
    page.get_by_role("button", name="Relabel").click()
    page.keyboard.type("laysan alb")
    page.get_by_role("option", name="Laysan albatross").click()

    told(page, "2 photos")
    assert {file: name.lower() for file, (name,) in said(server).items()} == {
        files[0]: "laysan albatross",
        files[2]: "laysan albatross",
    }


def test_the_odd_photo_comes_first(serve, visit):
    server = serve({"wren": 12, "stray": 1, "rook": 8}, found={"wren": ["wren"], "rook": ["rook"]})
    (stray,) = server.toy.files_of("stray")
    (card,) = server.ask("photos", {"digests": [server.digests[stray]]})
    page = visit(server, f"class/{card['classId']}")

    expect(cells(page).first).to_contain_text(stray)
    page.get_by_label("Order").select_option("Surest first")
    expect(cells(page).last).to_contain_text(stray)
    page.get_by_label("Order").select_option("Least alike first")
    expect(cells(page).first).to_contain_text(stray)


def test_a_class_of_two_kinds_is_split_in_one_step(serve, visit):
    server = serve(found=ONE_CROW)
    rooks, jays = server.toy.files_of("rook"), server.toy.files_of("jay")
    page = visit(server, "class/3")

    press(page, "s")
    left, right = cells(page, "Stays crow"), cells(page, "Becomes another class")
    proposed = files_in(right)
    assert (sorted(files_in(left)), sorted(proposed)) == (rooks, jays)
    press(page, "m")
    expect(left).to_have_count(9)
    press(page, "x")
    expect(right).to_have_count(4)
    name_it(page, "Enter", "jay")

    told(page, "jay split from crow")
    stay, leave = [*rooks, proposed[0]], proposed[2:]
    assert said(server) == {file: ["crow"] for file in stay} | {file: ["jay"] for file in leave}
    press(page, "z")
    told(page, "Undone")
    assert not said(server)


def test_a_fix_brings_its_look_alikes_as_a_group(serve, visit):
    server = serve(found=ONE_CROW)
    jays = server.toy.files_of("jay")
    page = visit(server, "class/3")

    cells(page).filter(has_text=jays[0]).click()
    # On a busy machine, the refit could fix them all before they are asked for.
    with closing(Run(server.toy.run)) as run, run.fitting(Progress()):
        name_it(page, "r", "jay")
        told(page, "may be jay too")
    press(page, "l")
    offered = cells(page, "Look-alikes")
    expect(offered.first).to_be_focused()
    count = offered.count()
    press(page, "Space", "Enter")

    told(page, f"{count - 1} photos: jay")
    assert list(said(server).values()) == [["jay"]] * count
    assert set(said(server)) <= set(jays)


def test_a_large_class_is_loaded_as_it_is_scrolled(serve, visit):
    page = visit(serve({"wren": 130, "rook": 3}), "class/1")

    expect(cells(page)).to_have_count(120)
    press(page, "End")
    expect(cells(page)).to_have_count(130)


def test_markup_in_a_name_stays_text(serve, visit):
    name = "<blink title='a'>&amp;"
    server = serve({name: 3, "rook": 3})
    server.label(server.toy.files_of(name), 1, reviewer="<blink>")
    page = visit(server, "class/1")

    heading(page, name)
    press(page, "End", "Enter")
    expect(page.get_by_role("region", name="Photo")).to_contain_text(f"<blink>: {name}")
    press(page, "r")
    expect(page.get_by_role("dialog")).to_contain_text(name)
    assert page.locator("blink").count() == 0


def test_the_keys_are_listed_and_the_theme_switches(server, visit):
    page = visit(server)

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("RenameN")
    press(page, "Escape", "t", "Enter")
    heading(page, "wren")
    press(page, "[")
    heading(page, "rook")
    page.reload()
    heading(page, "rook")
    assert background() != light
