"""Camtrap DP, checked against the standard's own schemas."""

import json
from importlib.resources import files

import pytest
from as_a_user import table
from frictionless import Package
from jsonschema import Draft4Validator
from real_photos import camtrap_dp_standard
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT4

HEADER = "station,latitude,longitude,start,end,time zone\n"
RIDGE = "ridge,9.15,-79.85,2024-04-20,2024-05-10,UTC-05:00\n"
RIVER = "river,9.16,-79.84,2024-04-21 10:30,2024-05-11 08:00,America/Panama\n"
PROJECT = (
    *("--project", "Island", "--contributor", "Ann", "--sampling-design", "targeted"),
    *("--capture-method", "activityDetection", "--no-marked-animals"),
)


def exported(survey, deployments=HEADER + RIDGE + RIVER, *options):
    path = survey.out.with_name("stations.csv")
    path.write_text(deployments, encoding="utf-8")
    return survey("camtrap-dp", "--deployments", path, *PROJECT, *options)


def validated(folder):
    """Its three tables. Every schema is read from a file, so nothing needs the network."""
    standard = camtrap_dp_standard()
    package = json.loads((folder / "datapackage.json").read_bytes())
    geojson = json.loads((files("frictionless") / "assets/profiles/geojson.json").read_bytes())
    registry = Registry().with_resource(
        "http://json.schemastore.org/geojson.json", Resource(geojson, DRAFT4)
    )
    profile = json.loads((standard / "camtrap-dp-profile.json").read_bytes())
    del profile["allOf"][0]  # That of any data package, which frictionless checks.
    Draft4Validator(profile, registry=registry).validate(package)

    del package["profile"]
    for resource in package["resources"]:
        schema = standard / resource["schema"].rpartition("/")[2]
        resource["schema"] = json.loads(schema.read_bytes())
    report = Package(package, basepath=str(folder)).validate()
    assert report.valid, report.flatten(["rowNumber", "fieldName", "message"])
    return [table(folder / f"{name}.csv") for name in ("deployments", "media", "observations")]


def by_file(media, observations):
    paths = {row["mediaID"]: row["filePath"].removeprefix("media/") for row in media}
    found = {path: [] for path in paths.values()}
    for row in observations:
        if row["mediaID"]:
            found[paths[row["mediaID"]]].append((row["observationType"], row["scientificName"]))
    return found


def test_a_package_is_valid_and_holds_the_runs_subjects_and_detections(survey):
    exported(survey).succeeded()
    deployments, media, observations = validated(survey.out)
    assert [(d["deploymentStart"], d["deploymentEnd"]) for d in deployments] == [
        ("2024-04-20T00:00:00-05:00", "2024-05-10T23:59:59-05:00"),
        ("2024-04-21T10:30:00-05:00", "2024-05-11T08:00:00-05:00"),
    ]
    assert media[0]["timestamp"] == "2024-05-01T06:00:00-05:00"
    found = by_file(media, observations)
    assert found["ridge/04.jpg"] == [("animal", "Capreolus capreolus"), ("animal", "Vulpes vulpes")]
    assert found["river/03.jpg"] == [("human", "Homo sapiens")]
    assert found["ridge/07.jpg"] == [("blank", "")]
    assert found["ridge/03.jpg"] == found["river/07.jpg"] == [("unknown", "")]
    assert [
        (row["deploymentID"], row["eventStart"][:19], row["eventEnd"][:19], row["count"])
        for row in observations
        if row["observationLevel"] == "event"
    ] == [
        (row["station"], row["start"], row["end"], row["individuals"])
        for row in table(survey.run / "events.csv")
    ]


def test_reviewed_labels_and_odd_names_leave_it_valid(survey):
    survey.answer_box("river/08.jpg", 0, "=stoat | weasel")
    survey.answer_box("ridge/09.jpg", 0)
    survey.answer("ridge/07.jpg", "fox")
    (record,) = survey.lose("ridge/01.jpg")
    survey.save(record._replace(path="ridge/~a..jpg"))
    exported(survey).succeeded()
    _, media, observations = validated(survey.out)
    found = by_file(media, observations)
    assert found["river/08.jpg"] == [("animal", "")]
    assert found["ridge/09.jpg"] == [("unknown", "")]
    assert found["ridge/07.jpg"] == [("animal", "Vulpes vulpes")]
    credits = {(row["classificationMethod"], row["classifiedBy"]) for row in observations}
    assert credits == {("machine", "finename"), ("human", "Ann")}


def test_people_are_not_public_and_can_be_left_out(survey):
    exported(survey).succeeded()
    private = [row for row in validated(survey.out)[1] if row["filePublic"] == "false"]
    assert [row["filePath"] for row in private] == ["media/river/03.jpg", "media/river/04.jpg"]
    exported(survey, HEADER + RIDGE + RIVER, "--without-people").succeeded()
    _, media, observations = validated(survey.out)
    assert len(media) == 15
    assert "human" not in {row["observationType"] for row in observations}


def test_a_station_may_have_several_deployments_or_no_photos(survey):
    rows = (
        "Ridge,9.15,-79.85,2024-04-20,2024-05-01 07:00,-5\n"
        "Ridge,9.17,-79.85,2024-05-01 20:00,2024-05-10,-5\n"
        "swamp,9.2,-79.8,2024-04-20,2024-05-10,-5\n"
    )
    outcome = exported(survey, HEADER + rows + RIVER).succeeded()
    assert "outside their station's deployments: ridge/0" in outcome.err
    deployments, media, _ = validated(survey.out)
    ids = [row["deploymentID"] for row in deployments]
    assert ids == ["Ridge 2024-04-20", "Ridge 2024-05-01", "swamp", "river"]
    assert [[row["deploymentID"] for row in media].count(each) for each in ids] == [6, 1, 0, 8]


def test_the_standards_own_columns_are_passed_on(survey):
    text = (
        "deploymentID;latitude;longitude;deploymentStart;deploymentEnd;cameraHeight;baitUse\n"
        "ridge;9,15;-79,85;2024-04-20T08:00:00-05:00;2024-05-10T08:00:00-05:00;0,5;No\n"
        "river;9,16;-79,84;2024-04-20T08:00:00-05:00;2024-05-10T08:00:00-05:00;;\n"
    )
    exported(survey, text).succeeded()
    ridge, river = validated(survey.out)[0]
    assert (ridge["latitude"], ridge["cameraHeight"], ridge["baitUse"]) == ("9.15", "0.5", "false")
    assert river["cameraHeight"] == river["baitUse"] == ""


def test_what_photos_cannot_tell_is_asked_for_at_once(survey):
    refusal = survey("camtrap-dp").refusal()
    assert all(each in refusal for each in ('"ridge", "river"', "--project", "--capture-method"))
    assert not survey.out.exists()


def test_photos_without_times_make_no_package(export):
    assert "none of these has one" in exported(export).refusal()


@pytest.mark.parametrize(
    ("river", "cause"),
    [
        ("", 'no row has the station "river"'),
        ("river,,,2024-04-21,2024-05-11,-5", '"latitude"'),
        ("river,9.1,-79.8,2024-04-21,2024-05-11,", '"time zone"'),
        ("river,9.1,-79.8,2024-04-21,2024-05-11,Mars", "not a time zone"),
        ("river,1009100,625000,2024-04-21,2024-05-11,-5", "1009100"),
        ("river,9.1,-79.8,2024-05-11,2024-04-21,-5", "before the start"),
        ("river,9.1,-79.8,2024-04,2024-05-11,-5", "2024-04"),
        ("river,9.1,-79.8,04/05/2024,06/05/2024,-5", "04/05/2024"),
        (RIVER + "river,9.1,-79.8,2024-05-01,2024-05-30,-5", "falls in both"),
    ],
)
def test_a_table_that_lacks_something_is_refused(survey, river, cause):
    assert cause in exported(survey, HEADER + RIDGE + river).refusal()
    assert not survey.out.exists()


def test_a_time_in_utc_is_moved_to_its_stations_zone(survey):
    survey.save(survey.record("ridge/09.jpg")._replace(taken_at="2024-05-02T03:30:00Z"))
    assert "ridge/09.jpg" in exported(survey).succeeded().err
    times = {row["fileName"]: row["timestamp"] for row in table(survey.out / "media.csv")}
    assert times["09.jpg"] == "2024-05-01T22:30:00-05:00"
