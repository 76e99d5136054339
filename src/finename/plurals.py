"""A number with its noun."""


def counted(count: int, one: str, many: str = "") -> str:
    """As in "1 class" and "1,200 classes"."""
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"
