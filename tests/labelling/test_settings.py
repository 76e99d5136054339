"""A setting is declared once, and the command line, Python and stored runs all follow that."""

import inspect

import pytest
from typer.main import get_command

import finename
from finename import FinenameError
from finename.cli import app
from finename.labelling.settings import DECLARED, Settings

JOBS = ("discover", "learn", "predict")


def keywords_of(job):
    return inspect.signature(getattr(finename, job)).parameters.keys()


def test_every_setting_is_a_keyword_of_some_job():
    assert DECLARED.keys() <= {name for job in JOBS for name in keywords_of(job)}


@pytest.mark.parametrize("job", JOBS)
def test_a_command_takes_what_its_function_takes(job):
    flags = {each.name for each in get_command(app).commands[job].params}
    assert flags - {"dry_run"} == keywords_of(job) - {"progress"}


@pytest.mark.parametrize("keyword", ["max_call", "given", "closer_look"])
def test_a_keyword_that_the_job_lacks_is_a_type_error(keyword, tmp_path):
    with pytest.raises(TypeError, match=f"unexpected keyword argument '{keyword}'"):
        finename.discover(tmp_path, tmp_path / "run", **{keyword: 1})


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"max_calls": -1}, "--max-calls must be from 0 to 10,000,000, not -1."),
        ({"temperature": float("nan")}, "--temperature must be from 0 to 2, not nan."),
        ({"subjects": "all"}, "--subjects must be auto or find or whole, not 'all'."),
        ({"text_weight": 0.5}, "--text-weight is a setting of --method findr alone."),
    ],
)
def test_a_bad_value_is_refused_by_the_name_of_its_flag(asked, message):
    with pytest.raises(FinenameError) as refusal:
        Settings().overridden(asked)
    assert str(refusal.value) == message


@pytest.mark.parametrize(
    ("asked", "digest"),
    [
        ({}, "44136fa355b3678a"),
        (
            {"subjects": "find", "bursts": False, "event_gap": 5, "prompt": "bare"},
            "44136fa355b3678a",
        ),
        ({"method": "findr", "views": 3, "keep": 5}, "02bb71f8a26cba6f"),
        (
            {"lmm": "m", "lmm_url": "http://localhost/v1", "temperature": 1.0, "max_calls": 9},
            "8f9688d4fbe2ebf2",
        ),
    ],
)
def test_the_digests_that_runs_have_stored_still_hold(asked, digest):
    """With another digest, the next `discover` would find a run's classes afresh."""
    assert Settings().overridden(asked).digest().startswith(digest)
