"""The maker notes of Reconyx camera traps, the older of which keep their facts nowhere else.

Each model has a fixed layout, which ExifTool's tag tables describe. Exiv2 does not decode them.
"""

import struct
from typing import NamedTuple

_SERIAL_LETTERS = 15


class MakerNote(NamedTuple):
    """The time is spelled as in EXIF. Neither it nor the serial number is checked for sense."""

    time: str = ""
    serial: str = ""
    sequence: int | None = None


class _Layout(NamedTuple):
    sequence_at: int
    time_at: int
    serial_at: int
    # Whether numbers and letters take two bytes each. Those models put the month before the day.
    is_wide: bool


_LAYOUTS = {
    b"\x01\xf1": _Layout(0x0E, 0x16, 0x2A, is_wide=True),  # HyperFire: HC500, PC800 and the like
    b"RECONYXH2\0": _Layout(0x36, 0x3E, 0x7E, is_wide=True),  # HyperFire 2
    b"RECONYXMF\0": _Layout(0x46, 0x4E, 0x8C, is_wide=True),  # MicroFire
    b"RECONYXUF\0": _Layout(0x35, 0x3B, 0x4B, is_wide=False),  # UltraFire
    b"RECONYXHF4K\0": _Layout(0x29, 0x2F, 0x84, is_wide=False),  # HyperFire 4K
}


def read_maker_note(note: object) -> MakerNote:
    """Empty for another maker's note. One that is cut short gives the fields that are whole."""
    if isinstance(note, bytes):
        for signature, layout in _LAYOUTS.items():
            if note.startswith(signature):
                return MakerNote(
                    _time(note, layout), _serial(note, layout), _sequence(note, layout)
                )
    return MakerNote()


def _time(note: bytes, layout: _Layout) -> str:
    if not (numbers := _unpack("<6H" if layout.is_wide else "<5BH", note, layout.time_at)):
        return ""
    if layout.is_wide and numbers[3] > 0xFF:  # Some firmware writes the time alone big-endian.
        numbers = _unpack(">6H", note, layout.time_at)
    second, minute, hour, first, then, year = numbers
    month, day = (first, then) if layout.is_wide else (then, first)
    # Seconds of three digits would pass for their first two.
    return f"{year:04}:{month:02}:{day:02} {hour:02}:{minute:02}:{second:02}" if second < 60 else ""


def _serial(note: bytes, layout: _Layout) -> str:
    letters = _unpack(f"<{_SERIAL_LETTERS}{'H' if layout.is_wide else 'B'}", note, layout.serial_at)
    return "".join(map(chr, letters)).partition("\0")[0].strip()


def _sequence(note: bytes, layout: _Layout) -> int | None:
    place, total = _unpack("<2H" if layout.is_wide else "<2B", note, layout.sequence_at) or (0, 0)
    return place if 1 <= place <= total else None


def _unpack(form: str, note: bytes, offset: int) -> tuple[int, ...]:
    is_whole = offset + struct.calcsize(form) <= len(note)
    return struct.unpack_from(form, note, offset) if is_whole else ()
