"""Names photos with an LMM that is cast as the right expert for them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict

from finename.models.caller import Caller
from finename.models.lmm import CallFailed, Reply
from finename.naming.parsing import Naming, Profile, parse_naming, parse_profile
from finename.naming.prompts import PromptStyle, checklist_fits, naming_question, profile_question
from finename.progress import Progress

__all__ = ["Expert", "Naming", "Profile"]


class Expert:
    """Asks once what a collection is of, and then once a photo for its exact name.

    `about` is the user's description of the photos, and `checklist` holds names to prefer.
    """

    def __init__(
        self,
        caller: Caller,
        progress: Progress,
        *,
        style: PromptStyle = "expert",
        about: str | None = None,
        checklist: Sequence[str] = (),
    ) -> None:
        self._caller = caller
        self._progress = progress
        self._style = style
        self._about = about
        self._checklist = checklist
        if not checklist_fits(checklist):
            progress.note(
                f"The list of {len(checklist):,} names is too long to send with each photo, "
                "so the model answers without it."
            )

    def profile(self, jpegs: Sequence[bytes]) -> Profile:
        """Ask what a few sampled photos are of. Parts that the model does not give are None."""
        if self._style == "bare" or not jpegs:
            return Profile()
        outcome = self._caller.ask(
            profile_question(jpegs, about=self._about),
            # Some servers take one image a call.
            fallback=profile_question(jpegs[:1], about=self._about),
        )
        if outcome is None:
            return Profile()
        if isinstance(outcome, CallFailed):
            self._progress.note(
                "The call for the profile of these photos failed, so the model is asked for names "
                f"in plainer words. {outcome}"
            )
            return Profile()
        profile = parse_profile(outcome.text)
        if missing := [part for part, value in asdict(profile).items() if value is None]:
            self._progress.note(
                f"The model gave no {' or '.join(missing)} for the profile of these photos, "
                "so it is asked for names in plainer words."
            )
        return profile

    def name(
        self, profile: Profile, jpegs: Iterable[bytes]
    ) -> Iterator[tuple[int, Naming | CallFailed]]:
        """Yield each photo's position and naming as they come, until the budget is spent."""
        questions = (
            naming_question(
                jpeg, profile, self._style, about=self._about, checklist=self._checklist
            )
            for jpeg in jpegs
        )
        with closing(self._caller.ask_all(questions)) as outcomes:
            for position, outcome in outcomes:
                if isinstance(outcome, Reply):
                    yield position, parse_naming(outcome.text, truncated=outcome.truncated)
                else:
                    yield position, outcome
