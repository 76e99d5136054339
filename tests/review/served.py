"""The review server, as a test talks to it."""

import json
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from finename import Progress
from finename.labelling.opened import open_run
from finename.review.serving import serving


class Server:
    def __init__(self, address, toy):
        self.address, self.toy = address, toy
        self.origin, _, self.token = address.partition("/#token=")
        self.port = urlsplit(address).port
        with open_run(toy.run, Progress()) as opened:
            self.digests = {record.path: record.digest for record in opened.photos.records}

    def request(self, path, body=None, **headers):
        """Gives the response and its bytes. A header that is None is left out."""
        usual = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        sent = {name: value for name, value in (usual | headers).items() if value is not None}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, path, data, sent)
            response = connection.getresponse()
            return response, response.read()

    def ask(self, path, body=None):
        response, data = self.request(f"/api/{path}", body)
        assert response.status == 200, data
        return json.loads(data)

    def wait_for_vectors(self):
        eventually(lambda: self.request("/api/classes/1/halves")[0].status == 200)

    def label(self, files, *classes, reviewer="ana"):
        return self.ask("label", self.labels(files, *classes, reviewer=reviewer))

    def labels(self, files, *classes, reviewer="ana", seen=10**6):
        group = {"digests": [self.digests[file] for file in files], "classes": classes}
        return {"reviewer": reviewer, "groups": [group], "drawn": "chosen", "seen": seen, "own": []}

    def answers(self):
        """What is stored: the names that each reviewer gave each file."""
        files = {digest: file for file, digest in self.digests.items()}
        with open_run(self.toy.run, Progress()) as opened:
            book = opened.run.class_book()
            return {
                (files[each.digest], each.reviewer): [book[c].name for c in each.shares]
                for each in opened.run.answers.in_force()
            }


@contextmanager
def served(toy, port=0):
    with serving(toy.run, Progress(), port=port, reviewer="ana") as address:
        yield Server(address, toy)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
