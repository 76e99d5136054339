"""Who gets an answer from the server, and what it refuses."""

import socket

import pytest
from as_a_user import command
from PIL import Image
from toy_runs import toy_run

from finename.review.serving import listen
from review.served import served


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(toy_run(tmp_path_factory.mktemp("guarded"))) as server:
        yield server
        assert not server.answers()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": "Bearer é"}, 401),
        ({"Host": "photos.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "http://photos.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_stranger_can_neither_read_nor_answer(server, headers, status):
    picture = f"/api/pictures/{server.digests['0000.jpg']}/small"
    for path, body in ((picture, None), ("/api/label", server.labels(["0000.jpg"], 2))):
        assert server.request(path, body, **headers)[0].status == status


def test_a_tunnel_from_another_port_is_let_in(server):
    response, _ = server.request("/api/state", Host="localhost:9", Origin="http://localhost:9")

    assert response.status == 200


def test_the_page_may_load_nothing_from_elsewhere(server):
    response, page = server.request("/", Authorization=None)

    assert response.getheader("Content-Security-Policy").startswith("default-src 'none'")
    assert server.token.encode() not in page


def test_it_listens_only_on_the_loopback_address():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    "path",
    [
        "/api/pictures/0000.jpg/full",
        "/api/pictures/later.jpg/full",
        "/api/pictures/..%2Ftruth.csv/full",
        f"/api/pictures/{'0' * 64}/full",
        "/static/../app.py",
        "/static/%2e%2e/app.py",
        "/openapi.json",
    ],
)
def test_only_the_photos_of_the_run_are_served(server, path):
    Image.new("RGB", (8, 8)).save(server.toy.photos / "later.jpg")

    assert server.request(path)[0].status in (400, 404)


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({"reviewer": " "}, "A name must have"),
        ({"reviewer": "a\x00b"}, "control character"),
        ({"drawn": "given"}, "cannot read"),
        ({"seen": 10**30}, "cannot read"),
        ({"groups": []}, "cannot read"),
        ({"groups": [{"digests": ["0000.jpg"], "classes": [1]}]}, "not in the run"),
    ],
)
def test_a_bad_answer_is_refused_in_a_sentence(server, change, sentence):
    response, data = server.request("/api/label", server.labels(["0000.jpg"], 1) | change)

    assert response.status in (400, 422)
    assert sentence in data.decode()


@pytest.mark.parametrize("chosen", [99, "", "x" * 201, "\ud800"])
def test_a_class_that_cannot_be_is_refused(server, chosen):
    assert server.request("/api/label", server.labels(["0000.jpg"], chosen))[0].status in (400, 422)


def test_the_command_says_why_it_cannot_start(server, tmp_path):
    assert "is not a run folder" in command("review", tmp_path).refusal()
    assert "A name must" in command("review", server.toy.run, "--reviewer", "").refusal()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "another --port" in command("review", server.toy.run, "--port", port).refusal()
