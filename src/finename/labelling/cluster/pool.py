"""How many actors to ask a cluster for, and how large."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from finename.errors import FinenameError

# Each actor holds a copy of the models, so few large ones save memory. Small ones pack better.
_MOST_CORES = 4
# A GPU waits for decoding unless many cores feed it.
_MOST_CORES_A_GPU = 16
# A batch is the work that a dead worker loses: some seconds of it.
_PHOTOS_A_CORE, _PHOTOS_A_GPU = 16, 256


class Pool(NamedTuple):
    actors: int
    # Of each actor.
    cores: int
    gpus: int

    @property
    def batch_size(self) -> int:
        return _PHOTOS_A_GPU if self.gpus else _PHOTOS_A_CORE * self.cores


def fit_pool(nodes: Sequence[Mapping[str, float]], *, on_gpus: bool) -> Pool:
    """Fill `nodes`, each given by its Ray resources, with actors of one size."""
    sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes]
    usable = [(cpus, gpus) for cpus, gpus in sizes if cpus and (gpus or not on_gpus)]
    if not usable:
        lack = "a GPU, which --device cuda asks for" if on_gpus else "a CPU to give"
        raise FinenameError(f"The Ray cluster has no worker with {lack}.")
    if on_gpus:
        cores = min(_MOST_CORES_A_GPU, *(max(1, cpus // gpus) for cpus, gpus in usable))
        return Pool(sum(min(gpus, cpus // cores) for cpus, gpus in usable), cores, gpus=1)
    # The size that leaves the fewest processors idle, and the larger of equals.
    cores = max(
        range(1, _MOST_CORES + 1),
        key=lambda size: (sum(cpus - cpus % size for cpus, _ in usable), size),
    )
    return Pool(sum(cpus // cores for cpus, _ in usable), cores, gpus=0)
