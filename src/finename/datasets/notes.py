"""Tell the user what a reader left out or merged. With nothing to tell, there is no note."""

from collections.abc import Mapping, Sequence

UNLABELLED = "photos that have no label"
UNFILED = "what is in no class folder"


def left_out(what: str, examples: Sequence[str]) -> list[str]:
    return with_example(f"Left out {what}", examples)


def merged(spellings: Mapping[str, str]) -> list[str]:
    pairs = [f'"{label}" as "{usual}"' for label, usual in spellings.items() if label != usual]
    return with_example("Merged labels that differ only in letter case", pairs)


def disagreed(labels: Sequence[str]) -> list[str]:
    return with_example("Took the commonest hierarchy of each label that has several", labels)


def with_example(event: str, examples: Sequence[str]) -> list[str]:
    more = f" and {len(examples) - 1:,} more" if len(examples) > 1 else ""
    return [f"{event}: {examples[0]}{more}."] if examples else []
