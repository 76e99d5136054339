"""Small labelled photos, quizzes about them, and a scripted model that has seen the answers."""

import base64
import csv
import io
import re

import numpy as np
from as_a_user import command, table
from PIL import Image
from scripted_endpoint import ScriptedEndpoint, answer

BREEDS = [
    *("Beagle", "Bengal", "Cocker Spaniel", "English Cocker Spaniel"),
    *("Maine Coon", "Persian", "Pug"),
]


def picture(seed, side=32):
    patches = np.random.default_rng(seed).integers(256, size=(2, 2, 3), dtype=np.uint8)
    return Image.fromarray(patches).resize((side, side))


def encoded(image, kind="JPEG"):
    file = io.BytesIO()
    image.save(file, kind)
    return base64.b64encode(file.getvalue()).decode()


def write_class_folders(root, names=BREEDS, each=3):
    for number, name in enumerate(names):
        (root / name).mkdir(parents=True)
        for photo in range(each):
            picture([number, photo]).save(root / name / f"{photo}.jpg")
    return root


def build(photos, quiz, *options):
    """With random negatives, unless the options name a miner."""
    negatives = () if "--encoder" in options else ("--negatives", "random")
    command("quiz", "build", photos, "--output", quiz, *negatives, *options).succeeded()
    return quiz


def read_tsv(path):
    csv.field_size_limit(max(csv.field_size_limit(), 10**7))
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_tsv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    return path


def photo_of(row):
    return base64.b64decode(row["image"])


def offered(request):
    """The letter of each name in the prompt."""
    return {name: letter for letter, name in re.findall(r"(?m)^([A-Z])\. (.*)$", request.prompt)}


def seeing(quiz, reply):
    """A script that hands `reply` the request, and the row of the photo that came with it."""
    rows = {photo_of(row): row for row in read_tsv(quiz)}

    def step(request):
        row = rows.get(request.images[0]) if request.images else None
        said = reply(request, row) if row else "A"
        return answer(said) if isinstance(said, str) else said

    return step


def knows(request, row):
    return offered(request)[row[row["answer"]]]


def ask(quiz, server, *options, model="model"):
    return command("quiz", "run", quiz, "--lmm", model, "--lmm-url", server.url, *options)


def answered(quiz, reply, *options, model="model"):
    """The file of replies of a model that answers as `reply` does."""
    with ScriptedEndpoint(seeing(quiz, reply)) as server:
        ask(quiz, server, *options, model=model).succeeded()
    return quiz.with_name(f"{quiz.stem}.{model}.replies")


def scores(out, *arguments):
    """The rows of `quiz-scores.csv`, by quiz, model and mode."""
    command("quiz", "score", *arguments, "--out", out).succeeded()
    rows = table(out / "quiz-scores.csv")
    return {(row["quiz"], row["model"], row["mode"]): row for row in rows}
