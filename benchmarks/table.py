"""Markdown tables, printed a row at a time."""


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells: object) -> None:
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
