"""Where the subjects are in each photo."""

from typing import Literal

# Decide from a sample, look for them in every photo, or take each frame whole.
SubjectMode = Literal["auto", "find", "whole"]
