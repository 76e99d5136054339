"""Each benchmark prints Markdown tables. The sets are read from FINENAME_DATA."""

import argparse
import sys
from importlib import import_module

from finename.errors import FinenameError

_BENCHMARKS = (
    *("accuracy", "robustness", "confidence", "checklists", "ablations", "settings", "exact"),
    *("domains", "calibration", "answers", "carrying_over"),
    *("learn", "context", "sequences", "explanations", "traits", "quiz", "subjects"),
    *("audit", "protocols", "shortcuts", "review_queue", "soft_labels", "duplicates", "wording"),
    *("spot_checks", "wrong_labels", "search"),
    # These are timed, and need an idle machine.
    *("speed", "scale", "quiz_scale", "audit_scale", "review_speed", "exports"),
    *("peak", "choosing_speed", "survey_scale", "search_speed"),
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("benchmark", nargs="?", default="accuracy", choices=_BENCHMARKS)
    try:
        import_module(f"benchmarks.{parser.parse_args().benchmark}").main()
    except FinenameError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
