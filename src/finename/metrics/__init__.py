"""Scores of a labelling against the truth: arrays in, numbers out.

What this module exports is public. The modules inside it may change.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from finename.metrics.accuracy import (
        hierarchical_distance,
        mean_per_class_accuracy,
        mistake_severity,
        top_k_accuracy,
        worst_group,
    )
    from finename.metrics.calibration import (
        brier_score,
        conformal_threshold,
        expected_calibration_error,
        fit_temperature,
        negative_log_likelihood,
        prediction_sets,
        reliability,
        risk_coverage,
        with_temperature,
    )
    from finename.metrics.intervals import Estimate, share_of_population
    from finename.metrics.likeness import few_shot as few_shot_accuracy
    from finename.metrics.likeness import retrieval as retrieval_scores
    from finename.metrics.matching import clustering_accuracy, matched
    from finename.metrics.open_set import open_set as open_set_scores

# Imported on first use, so that labelling photos need not wait for scikit-learn.
_HOMES = {
    "Estimate": "intervals:Estimate",
    "brier_score": "calibration:brier_score",
    "clustering_accuracy": "matching:clustering_accuracy",
    "conformal_threshold": "calibration:conformal_threshold",
    "expected_calibration_error": "calibration:expected_calibration_error",
    "few_shot_accuracy": "likeness:few_shot",
    "fit_temperature": "calibration:fit_temperature",
    "hierarchical_distance": "accuracy:hierarchical_distance",
    "matched": "matching:matched",
    "mean_per_class_accuracy": "accuracy:mean_per_class_accuracy",
    "mistake_severity": "accuracy:mistake_severity",
    "negative_log_likelihood": "calibration:negative_log_likelihood",
    "open_set_scores": "open_set:open_set",
    "prediction_sets": "calibration:prediction_sets",
    "reliability": "calibration:reliability",
    "retrieval_scores": "likeness:retrieval",
    "risk_coverage": "calibration:risk_coverage",
    "share_of_population": "intervals:share_of_population",
    "top_k_accuracy": "accuracy:top_k_accuracy",
    "with_temperature": "calibration:with_temperature",
    "worst_group": "accuracy:worst_group",
}
__all__ = [
    "Estimate",
    "brier_score",
    "clustering_accuracy",
    "conformal_threshold",
    "expected_calibration_error",
    "few_shot_accuracy",
    "fit_temperature",
    "hierarchical_distance",
    "matched",
    "mean_per_class_accuracy",
    "mistake_severity",
    "negative_log_likelihood",
    "open_set_scores",
    "prediction_sets",
    "reliability",
    "retrieval_scores",
    "risk_coverage",
    "share_of_population",
    "top_k_accuracy",
    "with_temperature",
    "worst_group",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_HOMES[name]}")


def __dir__() -> list[str]:
    return __all__
