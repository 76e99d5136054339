"""OpenVINO itself: importing it, and running a graph on every core."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from finename.arrays import Floats
from finename.machine import cores, is_shared

# OpenVINO reports its import to an analytics service, unless that package fails to import.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
import openvino.opset15 as op  # noqa: E402

__all__ = ["Node", "Runner", "compiled", "floats", "ints", "op", "ov"]

Node = Any


def floats(values: object) -> Node:
    return op.constant(np.array(values, dtype=np.float32, order="C"))


def ints(values: object) -> Node:
    return op.constant(np.array(values, dtype=np.int64))


@cache
def core() -> Any:  # noqa: ANN401
    return ov.Core()


def machine() -> str:
    """What decides whether int8 arithmetic comes out right."""
    names = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    traits = [core().get_property("CPU", name) for name in names]
    return f"{traits} {ov.get_version()}"


def has_bf16() -> bool:
    return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def compiled(graph: Any, *, kept_in: Path | None = None, brief: bool = False) -> Any:  # noqa: ANN401
    """`graph`, made ready to run in as many streams as suit the machine.

    The result is cached in the folder `kept_in`. `brief` is for a few inputs: it does without the
    fused kernels, which take longer to generate than they would save.
    """
    # "dynamic" leaves each operation the type of number that the graph gives it.
    settings = {"PERFORMANCE_HINT": "THROUGHPUT", "INFERENCE_PRECISION_HINT": "dynamic"}
    settings["NUM_STREAMS"] = str(cores())
    if is_shared():
        # Pinned, every process on the machine would pick the same first cores.
        settings |= {"INFERENCE_NUM_THREADS": str(cores()), "ENABLE_CPU_PINNING": "NO"}
    if kept_in:
        settings["CACHE_DIR"] = str(kept_in)
    if brief:
        with suppress(RuntimeError):  # Not every release need know this setting.
            return core().compile_model(graph, "CPU", settings | {"SNIPPETS_MODE": "DISABLE"})
    return core().compile_model(graph, "CPU", settings)


class Runner:
    """Runs a compiled graph on one input at a time in each of its streams.

    Without batches, a vector cannot depend on which photos came with it.
    """

    def __init__(self, compiled_graph: Any) -> None:  # noqa: ANN401
        self._queue = ov.AsyncInferQueue(compiled_graph)

    def __call__(self, inputs: Sequence[Any]) -> Floats:
        """The graph's first output, with a row for each input."""
        return self.every_output(inputs)[0]

    def every_output(self, inputs: Sequence[Any]) -> list[Floats]:
        results: dict[int, list[Floats]] = {}

        def keep(request: Any, position: int) -> None:  # noqa: ANN401
            results[position] = [tensor.data[0].copy() for tensor in request.output_tensors]

        self._queue.set_callback(keep)
        for position, single in enumerate(inputs):
            self._queue.start_async([single[np.newaxis]], position)
        self._queue.wait_all()
        in_order = (results[position] for position in range(len(inputs)))
        return [np.stack(output) for output in zip(*in_order, strict=True)]
