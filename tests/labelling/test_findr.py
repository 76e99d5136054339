"""The published baseline, and its ablations."""

import json

import pytest
import safetensors.numpy
from as_a_user import Watcher, command, names_by_file
from scripted_endpoint import ScriptedEndpoint, named
from scripted_expert import NAMES, asking, flags, sample_in

import finename

SAID = {
    "chelsea.png": ["Tabby Cat", "Walrus"],
    "coffee.png": ["Espresso"],
    "motorcycle_left.png": ["Motorcycle"],
    "motorcycle_right.png": ["Motorcycle", "Scooter"],
}


@pytest.fixture
def replay(photos, run, tmp_path):
    """Runs FiNDR afresh on a recording of four of the photos."""
    lines = [json.dumps({"file": f"photos/{file}", "names": said}) for file, said in SAID.items()]
    recording = tmp_path / "replies.jsonl"
    recording.write_text("\n".join(lines), encoding="utf-8")

    def discover(**settings):
        settings = {"method": "findr", "replies": recording, "views": 0} | settings
        return finename.discover(photos, run, refit=True, **settings)

    return discover


def class_names(result):
    return {each.name.lower() for each in result.classes}


def names_in_the_classifier(result):
    manifest = safetensors.numpy.load_file(result.run / "classifier.safetensors")["manifest"]
    return {each["name"].lower() for each in json.loads(manifest.tobytes())["classes"]}


def test_it_asks_for_one_profile_and_then_about_every_photo(samples, run, server):
    result = finename.discover(samples, run, method="findr", views=0, **asking(server))

    profile, *namings = server.requests
    assert profile.asks_for_profile
    assert len(profile.images) == 3
    assert sorted(map(sample_in, namings)) == sorted(NAMES)
    labels = names_by_file(result.labels)
    for file in ("chelsea.png", "coffee.png", "flower.jpg", "rocket.jpg"):
        assert labels[file].lower() == NAMES[file]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [("bare", []), ("category", ["keepsake"]), ("expert", ["keepsake", "curator"])],
)
def test_each_prompt_gives_its_part_of_the_profile(samples, run, server, prompt, words):
    options = ["--method", "findr", "--prompt", prompt, "--views", 0, "--max-calls", 3]

    command("discover", samples, "--out", run, *options, *flags(server)).succeeded()

    assert server.requests[0].asks_for_profile == bool(words)
    assert [word for word in ("keepsake", "curator") if word in server.requests[-1].prompt] == words


def test_votes_keep_the_names_that_a_photo_is_nearest_to_and_label_unrecorded_photos(replay):
    result = replay()

    assert class_names(result) == {"tabby cat", "espresso", "motorcycle"}
    assert result.lmm_calls == len(SAID)
    assert all(label.label for label in result.labels)


def test_the_mean_rule_keeps_as_many_names_as_it_is_told_even_without_votes(replay):
    assert class_names(replay(rule="mean", keep=1)) == {"motorcycle"}
    assert "walrus" in names_in_the_classifier(replay(rule="mean", keep=5))
    assert "walrus" not in names_in_the_classifier(replay(rule="votes", keep=5))


def test_views_are_seeded_and_count_only_where_photos_have_weight(replay, own_cache):
    watcher = Watcher()
    viewed = replay(views=2, progress=watcher).labels

    assert watcher.tasks["Embedding random crops"] == len(SAID)
    assert replay(views=2).labels == viewed
    assert replay(views=2, seed=1).labels != viewed
    assert replay(views=0).labels != viewed
    assert replay(views=2, text_weight=1).labels == replay(views=0, text_weight=1).labels


def test_replies_without_a_name_are_refused_in_one_sentence(samples, run):
    with ScriptedEndpoint(named("")) as server:
        outcome = command("discover", samples, "--out", run, "--method", "findr", *flags(server))
    assert "no names" in outcome.refusal()
