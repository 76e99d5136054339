from dataclasses import replace

from as_a_user import command
from playwright.sync_api import expect
from toy_runs import toy_run

from finename.tables.writer import write_csv
from review.at_the_page import cells, press, said, told
from review.served import served


def test_a_suggestion_is_taken_and_a_label_kept_with_one_key_each(tmp_path, visit):
    toy, run = toy_run(tmp_path), tmp_path / "learnt"
    given = toy.truth | {"0000.jpg": "rook", "0015.jpg": "wren"}
    write_csv(labels := tmp_path / "given.csv", ["file", "label"], given.items())
    command("learn", toy.photos, "--truth", labels, "--out", run, "--exact").succeeded()
    with served(replace(toy, run=run)) as server:
        server.wait_for_vectors()
        files = {digest: file for file, digest in server.digests.items()}
        first, second = (files[each["digest"]] for each in server.ask("suspects"))
        assert {first, second} == {"0000.jpg", "0015.jpg"}

        page = visit(server)
        page.get_by_role("link", name="Suspects").click()
        expect(cells(page, "Suspects").first).to_contain_text(f"Try {toy.truth[first]}")
        press(page, "y")
        told(page, "suggestion taken")
        press(page, "c")
        told(page, "label kept")
        assert said(server) == {first: [toy.truth[first]], second: [given[second]]}
        assert server.ask("suspects") == []
