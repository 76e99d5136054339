"""Tell the user what a reader left out or merged."""

from collections.abc import Mapping, Sequence


def left_out(what: str, examples: Sequence[str]) -> list[str]:
    """One sentence, or none if there is nothing to tell."""
    if not examples:
        return []
    more = f" and {len(examples) - 1:,} more" if len(examples) > 1 else ""
    return [f"Left out {what}: {examples[0]}{more}."]


def merged(spellings: Mapping[str, str]) -> list[str]:
    pairs = [f'"{label}" as "{usual}"' for label, usual in spellings.items() if label != usual]
    if not pairs:
        return []
    more = f" and {len(pairs) - 1:,} more" if len(pairs) > 1 else ""
    return [f"Merged labels that differ only in letter case: {pairs[0]}{more}."]
