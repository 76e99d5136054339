"""What decided a label besides the photo's own pixels, in words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from finename.run.weighings import Influence

# In `changed_by`, where it was the other frames that changed a label.
BURST = "the burst"


@dataclass(frozen=True)
class Grounds:
    """The fields are those of `Label` with the same names."""

    changed_from: str | None = None
    changed_by: str = ""
    burst: int | None = None
    decisive_frames: tuple[str, ...] = ()

    @property
    def sentences(self) -> list[str]:
        """For a page. There are none where the label rests on the photo alone."""
        said, frames = [], ", ".join(self.decisive_frames)
        if self.burst is not None:
            said.append(f"Its label was decided in burst {self.burst}, by {frames}.")
        elif frames:
            said.append(f"The video's label was decided at {frames}.")
        if self.changed_from is not None:
            said.append(f"It would be {self.changed_from}, but for {self.changed_by}.")
        return said


def grounds_of(
    influences: Mapping[str, Influence], paths: Mapping[str, str], name_of: Callable[[int], str]
) -> dict[str, Grounds]:
    """All go by the subject's digest."""

    def frames(each: Influence) -> tuple[str, ...]:
        present = (frame for frame in each.decisive if isinstance(frame, int) or frame in paths)
        return tuple(dict.fromkeys(_clock(f) if isinstance(f, int) else paths[f] for f in present))

    return {
        digest: Grounds(
            None if each.changed_from is None else name_of(each.changed_from),
            each.changed_by,
            each.burst,
            frames(each),
        )
        for digest, each in influences.items()
        if each.changed_by or each.decisive
    }


def _clock(milliseconds: int) -> str:
    """As 1m02.5s, since a spreadsheet would take 1:02.5 for a time of day."""
    minutes, tenths = divmod(round(milliseconds / 100), 600)
    return f"{minutes}m{tenths / 10:04.1f}s"
