"""Write the lexicon's table, index and vectors into the package."""

import argparse
from collections import Counter
from pathlib import Path

from finename.models import defaults
from finename.models.engine import Engine
from finename.naming.lexicon import vectors
from finename.naming.lexicon.entries import write_entries
from finename.naming.lexicon.index import NameIndex
from finename.naming.sentences import embed_names, sentence
from finename.progress import Progress
from lexicon import sources


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lexicon", description=__doc__)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    entries = sources.entries(parser.parse_args().wordnet)
    for branch, count in Counter(entry.branch for entry in entries).items():
        print(f"{branch:16}{count:7,}")
    print(f"{'in all':16}{len(entries):7,}")

    fingerprint = vectors.fingerprint(map(sentence, entries))
    # The vectors are large, so they are written only when a sentence has changed.
    if not vectors.FILE.exists() or vectors.read_fingerprint() != fingerprint:
        engine = Engine(Progress())
        encoder = engine.text_encoder(engine.checkpoint(defaults.ENCODER))
        vectors.write_vectors(embed_names(encoder, entries, Progress()), fingerprint)
    write_entries(entries)
    NameIndex(entries).write()


main()
