import base64
import io
import json
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

from as_a_user import command, rows
from PIL import Image
from toy_videos import write_video


def tasks_of(export):
    export("label-studio").succeeded()
    return {task["data"]["file"]: task for task in json.loads(export.out.read_bytes())}


def predicted(task):
    return task["predictions"][0]["result"][0]


def test_every_prediction_is_a_choice_of_the_config(export):
    export.rename(1, '$5 "wren" & <b>')
    export.answer("0012.jpg")
    export.copy("0013.jpg", "copy.jpg")
    tasks = tasks_of(export)
    view = ElementTree.parse(export.out.with_name("out.config.xml")).getroot()
    stored = {each.get("alias", each.get("value")) for each in view.iter("Choice")}
    assert tasks.keys() == export.truth.keys()
    for task in tasks.values():
        result = predicted(task)
        assert result["from_name"] == view.find("Choices").get("name")
        assert result["to_name"] == view.find("Image").get("name")
        assert set(result["value"]["choices"]) < stored
    assert predicted(tasks["0000.jpg"])["value"]["choices"] == ['$5 "wren" & <b>']
    assert predicted(tasks["0012.jpg"])["value"]["choices"] == ["unknown"]
    assert not any("$" in each.get("value") for each in view.iter("Choice"))


def test_each_task_shows_its_picture(export):
    awkward = "a b/#1 & 50%+é.jpg"
    export.copy("0000.jpg", awkward)
    write_video(export.photos / "clip.mp4", [Image.new("RGB", (64, 48), "white")] * 3)
    export.save(export.lose("0000.jpg", "0001.jpg")[1]._replace(path="clip.mp4"))
    tasks = tasks_of(export)
    (served,) = parse_qs(urlsplit(tasks[awkward]["data"]["image"]).query)["d"]
    assert (export.photos.parent / served).samefile(export.photos / awkward)
    still = base64.b64decode(tasks["clip.mp4"]["data"]["image"].partition(",")[2])
    assert Image.open(io.BytesIO(still)).size == (64, 48)


def test_annotated_tasks_come_back_as_answers(export, tmp_path):
    tasks = tasks_of(export)
    assert "no photo of the run has an annotation" in (
        command("answers", export.run, "--import", export.out).refusal()
    )
    typed = {"from_name": "other_name", "type": "textarea", "value": {"text": ["dunnock"]}}
    for file, choices, more in (
        ("0000.jpg", ["wren"], []),
        ("0001.jpg", ["rook", "jay"], []),
        ("0002.jpg", ["unknown"], []),
        ("0003.jpg", ["wren"], [typed]),
        ("0004.jpg", ["not a subject"], []),
        ("0005.jpg", ["jay"], []),
    ):
        result = [predicted(tasks[file]) | {"value": {"choices": choices}}, *more]
        tasks[file]["annotations"] = [{"completed_by": 1, "result": result}]
    export.lose("0005.jpg")
    (tmp_path / "done.json").write_text(json.dumps(list(tasks.values())), encoding="utf-8")
    outcome = command("answers", export.run, "--import", tmp_path / "done.json", "--reviewer", "Bo")
    assert "no longer in the run: 0005.jpg" in outcome.succeeded().err
    reviewed = [row for row in rows(export.run).values() if row["reviewed_by"] == "Bo"]
    assert [(row["label"], row["status"]) for row in reviewed] == [
        ("wren", "ok"),
        ("rook", "unsure"),
        ("wren", "unknown"),
        ("dunnock", "ok"),
        ("not a subject", "ok"),
    ]
