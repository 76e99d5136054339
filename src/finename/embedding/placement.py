"""Where photos are searched and embedded: on this machine, or on a Ray cluster."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from finename.embedding.embedder import Embedder
from finename.embedding.workers import Workers
from finename.errors import FinenameError
from finename.models.encoders.closer_look import CloserLook
from finename.models.engine import Engine
from finename.photos.folder import Folder
from finename.progress import Progress


@dataclass(frozen=True)
class Placement:
    device: str = "auto"
    # The address of a Ray cluster.
    ray: str | None = None

    def check(self) -> None:
        """Refuse, before any long work, a cluster that cannot be used."""
        if self.ray is None:
            return
        if self.device not in ("auto", "cpu", "cuda"):
            raise FinenameError(f"With --ray, the device must be cpu or cuda, not {self.device!r}.")
        from finename.embedding.ray.cluster import check_cluster

        check_cluster(self.ray)

    def is_near(self, folder: Folder) -> bool:
        """Whether its files are read from this machine's own disks, and so cheap to open twice."""
        return bool(folder.local_path) and not self.ray

    def engine(self, progress: Progress, *, exact: bool, embeds_here: bool = False) -> Engine:
        """For the models that run on this machine. `embeds_here` if those include a photo tower."""
        if self.ray is None:
            return Engine(progress, device=self.device, exact=exact)
        # The driver of a GPU cluster seldom has a GPU, and needs none for the names.
        device = "auto" if self.device == "cuda" and not embeds_here else self._worker_device
        return Engine(progress, device=device, exact=exact)

    def photo_engine(self, here: Engine, progress: Progress) -> Engine:
        """Makes encoders with the recipes of wherever the photos are embedded."""
        if self.ray is None or here.device == self._worker_device:
            return here
        there = Engine(progress, exact=here.exact)
        there.device = self._worker_device
        return there

    @contextmanager
    def workers(self, embedder: Embedder, engine: Engine) -> Iterator[Workers]:
        """`engine` is the `photo_engine` that made the encoders."""
        if self.ray is None:
            yield Workers(embedder.read)
            return
        if any(isinstance(encoder, CloserLook) for encoder in embedder.encoders):
            raise FinenameError("A run with a closer look cannot use a cluster: leave out --ray.")
        from finename.embedding.ray.driver import Driver

        with closing(Driver(self.ray, embedder, engine)) as driver:
            yield driver.workers

    @property
    def _worker_device(self) -> str:
        """What the driver has says nothing of the workers, so GPUs are used only when asked for."""
        return "cuda" if self.device == "cuda" else "cpu"
