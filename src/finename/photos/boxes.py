"""A rectangle in a photo."""

from typing import NamedTuple

from PIL import Image

# These shape cached vectors, so a change needs another word than "crop" in their keys.
_SURROUNDINGS = 1.2
_LEAST_SHOWN = 0.05


class Box(NamedTuple):
    """As shares of the upright frame, from its top left."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        """The part of those edges that is in the frame, rounded as it is stored and shown."""
        left, top, right, bottom = (
            round(min(max(float(edge), 0), 1), 4) for edge in (left, top, right, bottom)
        )
        return cls(left, top, round(right - left, 4), round(bottom - top, 4))

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        return self.x, self.y, self.x + self.width, self.y + self.height

    @property
    def area(self) -> float:
        return self.width * self.height

    def shared_area(self, other: "Box") -> float:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(across, 0) * max(down, 0)

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self.shared_area(other)
        return shared / max(self.area + other.area - shared, 1e-12)

    def with_surroundings(self, frame: tuple[int, int]) -> "Box":
        """What encoders and people are shown of it: a square, as far as the `frame` has room."""
        side = _SURROUNDINGS * max(self.width * frame[0], self.height * frame[1])
        side = max(side, _LEAST_SHOWN * min(frame))
        width, height = min(side / frame[0], 1), min(side / frame[1], 1)
        x = min(max(self.x + (self.width - width) / 2, 0), 1 - width)
        y = min(max(self.y + (self.height - height) / 2, 0), 1 - height)
        return Box(x, y, width, height)

    def cut_from(self, frame: Image.Image) -> Image.Image:
        """At least one pixel."""
        left, top, right, bottom = self.edges
        x = min(round(left * frame.width), frame.width - 1)
        y = min(round(top * frame.height), frame.height - 1)
        ends = max(round(right * frame.width), x + 1), max(round(bottom * frame.height), y + 1)
        return frame.crop((x, y, *ends))


WHOLE_FRAME = Box(0.0, 0.0, 1.0, 1.0)
