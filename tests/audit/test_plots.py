"""Plots as a browser draws them. The quiz's come from the same function as the audit's."""

import shutil

import pytest
from as_a_user import command, lacking
from playwright.sync_api import sync_playwright
from toy_runs import toy_run

from finename.tables.writer import write_csv

_SIZE_AND_FIT = """texts => texts.map(text => {
    const [own, plot] = [text, text.ownerSVGElement].map(each => each.getBoundingClientRect());
    const scale = text.ownerSVGElement.getScreenCTM().a;
    const size = scale * parseFloat(getComputedStyle(text).fontSize);
    return [text.textContent, size, own.left > plot.left - 2 && own.right < plot.right + 2];
})"""


@pytest.mark.slow
def test_the_text_of_every_plot_is_whole_and_readable_on_any_screen(tmp_path):
    if not (chromium := shutil.which("chromium")):
        lacking("there is no chromium on PATH")
    toy = toy_run(tmp_path, {"wren": 30, "robin": 30}, noise=5)
    sites = ["<b>the wet meadow that lies behind the old mill", "wood"]
    truth = [(*row, sites[place % 2]) for place, row in enumerate(toy.truth.items())]
    write_csv(toy.truth_table, ["file", "label", "site"], truth)
    command("audit", toy.run, "--truth", toy.truth_table).succeeded()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((toy.run / "audit.html").as_uri())
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        for width in (360, 780, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            texts = page.locator("svg:visible text").evaluate_all(_SIZE_AND_FIT)

            assert page.locator("svg:visible").count() == page.locator(".plot").count()
            assert any("<b>the" in text for text, _, _ in texts)
            assert [text for text, size, fits in texts if size < 11 or not fits] == []
