import shutil
from itertools import combinations

import numpy as np
import pytest
from as_a_user import table
from PIL import Image
from real_photos import real_set
from tiny_models import save_tiny_detector

from finename.errors import FinenameError
from finename.models import cache, defaults, hub
from finename.models.detectors.detector import CATEGORIES, QUERIES
from finename.models.engine import Engine
from finename.photos.boxes import Box
from finename.photos.folder import open_folder
from finename.progress import Progress
from finename.run.files import FileRecord
from finename.subjects.choosing import are_close_ups, are_small_or_many
from finename.subjects.detection import Detection, SmallThenFull, judge
from finename.subjects.search import MOST_BOXES, Finding, Found

ENGINE = Engine(Progress(), device="cpu")


def find(path, files, model=defaults.DETECTOR, **options):
    folder = open_folder(path)
    frames = [FileRecord(file, 0, 0, digest=folder.open(file).digest) for file in files]
    found = dict(Detection(folder, ENGINE, str(model), **options).find(frames))
    return [found[frame] for frame in frames]


@pytest.mark.parametrize("look", ["sample", "small", "full"])
def test_a_person_is_a_person_and_silence_settles_nothing(photos, look):
    Image.new("RGB", (900, 600), "grey").save(photos / "blank.png")

    astronaut, blank = find(photos, ["astronaut.png", "blank.png"], look=look)

    assert astronaut.found[0].category == "person"
    assert astronaut.found[0].box.overlap(Box(0.04, 0.03, 0.68, 0.97)) > 0.6
    assert astronaut.is_settled
    assert (blank.found, blank.is_settled) == ((), False)
    assert blank.chance < 0.5 < astronaut.chance


@pytest.mark.slow
@pytest.mark.parametrize("look", ["small", "full"])
def test_boxes_are_shares_of_wide_and_tall_frames_in_one_batch(photos, look):
    person = Image.open(photos / "astronaut.png").resize((300, 300))
    places = {"wide.png": ((900, 600), (550, 250)), "tall.png": ((600, 900), (250, 550))}
    for file, (size, corner) in places.items():
        frame = Image.new("RGB", size, "grey")
        frame.paste(person, corner)
        frame.save(photos / file)

    findings = find(photos, list(places), look=look)

    for finding, ((width, height), (x, y)) in zip(findings, places.values(), strict=True):
        true = Box(x / width, y / height, 220 / width, 300 / height)
        assert finding.found[0].box.overlap(true) > 0.5


@pytest.mark.slow
def test_only_a_crowded_frame_gets_a_full_look_after_a_small_one(photos):
    crowd = Image.new("RGB", (900, 600), "grey")
    for corner in ((50, 50), (550, 250)):
        crowd.paste(Image.open(photos / "astronaut.png").resize((300, 300)), corner)
    crowd.save(photos / "crowd.png")
    crowd.crop((0, 0, 450, 400)).save(photos / "lone.png")
    files, folder = ["lone.png", "crowd.png"], open_folder(photos)
    frames = [FileRecord(file, 0, 0, digest=folder.open(file).digest) for file in files]
    small, full = (Detection(folder, ENGINE, defaults.DETECTOR, k) for k in ("small", "full"))

    found = dict(SmallThenFull(small, full).find(frames))

    by_small, by_full = dict(small.find(frames)), dict(full.find(frames))
    assert found[frames[0]] == by_small[frames[0]] != by_full[frames[0]]
    assert found[frames[1]] == by_full[frames[1]] != by_small[frames[1]]


@pytest.mark.slow
def test_real_animals_are_boxed_where_they_are():
    aquarium = real_set("aquarium")
    truth = {row["file"]: [] for row in table(aquarium / "labels.csv")[:4]}
    for row in table(aquarium / "boxes.csv"):
        truth.get(row["file"], []).append(Box(*(float(row[field]) for field in Box._fields)))

    for boxes, finding in zip(truth.values(), find(aquarium, list(truth)), strict=True):
        assert finding.found[0].category == "animal"
        assert max(map(finding.found[0].box.overlap, boxes)) > 0.5


@pytest.mark.parametrize(
    ("class_name", "category"), [("Zebra", "animal"), ("truck", "vehicle"), ("hot dog", None)]
)
def test_a_detector_with_its_own_classes_gives_categories(samples, tmp_path, class_name, category):
    (finding,) = find(samples, ["china.jpg"], save_tiny_detector(tmp_path, class_name))
    (found,) = finding.found
    assert found.category == category
    assert found.box == pytest.approx(Box(0.25, 0.25, 0.5, 0.5), abs=0.01)


def test_owlv2_boxes_are_shares_of_the_frame_and_not_of_its_padded_square(tmp_path):
    import transformers

    tower = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    tower["num_hidden_layers"] = 1
    vision = tower | {"image_size": 32, "patch_size": 16}
    config = transformers.Owlv2Config(text_config=tower, vision_config=vision, projection_dim=8)
    model = transformers.Owlv2ForObjectDetection(config)
    for parameter in model.box_head.parameters():
        parameter.data.zero_()
    model.save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub.fetch(defaults.DETECTOR).folder)
    images = transformers.Owlv2ImageProcessor(size={"height": 32, "width": 32})
    transformers.Owlv2Processor(images, tokenizer).save_pretrained(tmp_path)

    (rows,) = ENGINE.detector(hub.fetch(str(tmp_path))).detect([Image.new("RGB", (80, 40))])
    np.testing.assert_allclose(rows[0, :4], [0.25, 0.5, 0.75, 1.5], atol=0.01)


def test_grounding_dino_s_tokens_count_for_the_category_of_their_word(tmp_path):
    import torch
    import transformers

    swin = transformers.SwinConfig(
        embed_dim=8, depths=[1, 1], num_heads=[1, 1], window_size=2, out_indices=[1, 2]
    )
    text = {"model_type": "bert", "hidden_size": 8, "intermediate_size": 8, "vocab_size": 40}
    config = transformers.GroundingDinoConfig(
        backbone_config=swin,
        text_config=text | {"num_attention_heads": 1, "num_hidden_layers": 1},
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        num_feature_levels=2,
        num_queries=2,
    )
    transformers.GroundingDinoForObjectDetection(config).save_pretrained(tmp_path)
    whole = [word for word in QUERIES if word != "mammal"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "mam", "##mal", *whole]
    tokenizer = transformers.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)})
    size = {"shortest_edge": 64, "longest_edge": 64}
    images = transformers.GroundingDinoImageProcessor(size=size)
    transformers.GroundingDinoProcessor(images, tokenizer).save_pretrained(tmp_path)

    def sure_of_person(module, arguments, inputs, output):
        if isinstance(module, transformers.GroundingDinoForObjectDetection):
            is_person = inputs["input_ids"][0] == tokens.index("person")
            output.logits[..., : len(is_person)] = torch.where(is_person, 9.0, -9.0)

    with torch.nn.modules.module.register_module_forward_hook(sure_of_person, with_kwargs=True):
        (rows,) = ENGINE.detector(hub.fetch(str(tmp_path))).detect([Image.new("RGB", (64, 64))])
    np.testing.assert_allclose(rows[0, 4:], [0, 1, 0, 0], atol=0.01)


def test_boxes_are_cached_until_the_cache_is_cleared(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("FINENAME_CACHE", str(tmp_path / "cache"))
    model = str(save_tiny_detector(tmp_path / "model", "cat"))
    folder = open_folder(photos)
    frame = FileRecord("china.jpg", 0, 0, digest=folder.open("china.jpg").digest)
    gone = FileRecord("gone.jpg", 0, 0, digest="0")
    first = dict(Detection(folder, ENGINE, model).find([gone, frame]))
    assert first[frame].found
    assert first[gone] == Finding()

    # The engine remembers the folder's revision, so only loading it can show the damage.
    (tmp_path / "model" / "model.safetensors").write_bytes(b"damaged")
    assert dict(Detection(folder, ENGINE, model).find([gone, frame])) == first
    cache.clear()
    with pytest.raises(FinenameError, match=r"model could not be loaded \(.*\)\.$"):
        list(Detection(folder, ENGINE, model).find([frame]))


def test_a_model_that_is_no_detector_is_named(samples):
    with pytest.raises(FinenameError, match=f"{defaults.SECOND_ENCODER} is not a detector"):
        find(samples, ["china.jpg"], defaults.SECOND_ENCODER)


def test_a_detector_saved_without_its_heads_is_refused(samples, tmp_path):
    import transformers

    whole = save_tiny_detector(tmp_path / "whole", "cat")
    transformers.YolosModel.from_pretrained(whole).save_pretrained(tmp_path / "bare")
    shutil.copy(whole / "preprocessor_config.json", tmp_path / "bare")
    with pytest.raises(FinenameError, match="bare is not a detector"):
        find(samples, ["china.jpg"], tmp_path / "bare")


def rows(*proposals):
    """From edges, a score and a category."""
    return np.array(
        [[*edges, *(score * (own == c) for c in CATEGORIES)] for edges, score, own in proposals]
    ).reshape(-1, 8)


def test_duplicates_parts_and_groups_are_dropped_and_a_held_animal_is_not():
    left, right = (0.1, 0.1, 0.3, 0.3), (0.4, 0.1, 0.6, 0.3)
    person, held = (0.6, 0.4, 0.9, 1.0), (0.7, 0.6, 0.8, 0.7)
    finding = judge(
        rows(
            (left, 0.9, "animal"),
            (left, 0.8, "animal"),
            (left, 0.7, "person"),
            (right, 0.85, "animal"),
            ((0.1, 0.1, 0.15, 0.15), 0.8, "animal"),
            ((0.1, 0.1, 0.6, 0.35), 0.8, "animal"),
            (person, 0.75, "person"),
            (held, 0.6, "animal"),
        ),
        "detr",
    )
    kept = [(left, "animal"), (right, "animal"), (person, "person"), (held, "animal")]
    assert [(f.box, f.category) for f in finding.found] == [(Box.between(*e), c) for e, c in kept]


def test_a_weak_box_counts_in_a_murky_frame_and_not_beside_a_plain_one():
    weak = ((0.1, 0.1, 0.2, 0.2), 0.09, "animal")
    assert len(judge(rows(weak), "owlvit").found) == 1
    (plain,) = judge(rows(weak, ((0.5, 0.5, 0.9, 0.9), 0.6, "animal")), "owlvit").found
    assert plain.box.x == 0.5


@pytest.mark.parametrize("seed", range(8))
def test_any_proposals_give_distinct_boxes_in_the_frame(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(-0.3, 1.1, (seed * 15, 2))
    edges = np.hstack([corners, corners + random.uniform(0, 0.4, corners.shape)])
    finding = judge(np.hstack([edges, random.random((len(edges), 4)) ** 4]), "owlvit")

    assert finding.is_settled == bool(finding.found) == (seed > 0)
    for found in finding.found:
        assert 0 < found.score <= finding.chance <= 1
        assert found.box.shared_area(Box(0, 0, 1, 1)) == pytest.approx(found.box.area)
        assert found.box.area > 0
    assert all(a.box.overlap(b.box) <= 0.7 for a, b in combinations(finding.found, 2))


def test_a_flock_is_cut_to_the_most_boxes():
    grid = [(x / 20, y / 20) for x in range(20) for y in range(20)]
    flock = rows(*(((x, y, x + 0.04, y + 0.04), 0.9, "animal") for x, y in grid))
    assert len(judge(flock, "detr").found) == MOST_BOXES


def frame(*areas, category="animal"):
    return Finding(tuple(Found(Box(0, 0, area, 1), 0.8, category) for area in areas))


@pytest.mark.parametrize(
    ("sample", "small_or_many", "close_ups"),
    [
        ([frame(0.02, 0.03)] * 2 + [frame()] * 2, True, False),
        ([frame(0.02)] * 3 + [frame()], True, False),
        ([frame(0.4, 0.1, 0.1)] * 4, True, False),
        ([frame(0.02)] * 2 + [frame()] * 2, False, False),
        ([frame(0.02, 0.03)] + [frame()] * 3, False, False),
        ([frame(0.02, 0.03, category="person")] * 4, False, False),
        ([frame(0.02, 0.03)] * 2 + [frame(0.8)] * 6, False, True),
        ([frame(0.6, 0.05)] * 4, False, True),
        ([], False, False),
    ],
)
def test_what_a_sample_says_of_its_folder(sample, small_or_many, close_ups):
    assert (are_small_or_many(sample), are_close_ups(sample)) == (small_or_many, close_ups)
