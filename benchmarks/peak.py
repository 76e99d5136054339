"""The most arithmetic that this CPU does in a second, and where each int8 model's time goes."""

import time
from collections import Counter
from typing import Any

import numpy as np

from benchmarks import table
from benchmarks.photo_sets import engine
from finename.machine import cores
from finename.models import defaults
from finename.models.int8 import towers
from finename.models.int8.runtime import Runner, compiled, core, floats, op, ov

# In the transformer blocks of SigLIP alone, for its 196 patches.
SCRIPT_OPERATIONS = 12 * (24 * 196 * 768**2 + 4 * 196**2 * 768)
_PARTS = ("int8 layers", "Attention", "fp32 layers", "Quantising and the rest")


def main() -> None:
    peak = measured_peak(int8=True)
    print(f"Peak: {measured_peak(int8=False) / 1e9:.0f} GFLOP/s in fp32, {peak / 1e9:.0f} in int8.")
    table.header("% of the time", *_PARTS, "int8 layers, GOP/s a core")
    for model in (defaults.ENCODER, defaults.SECOND_ENCODER):
        seconds, operations = _profile(towers.photo_tower(engine(False).checkpoint(model)))
        shares = (100 * seconds[part] / sum(seconds.values()) for part in _PARTS)
        table.row(model, *shares, round(operations / seconds[_PARTS[0]] / 1e9))


def _profile(tower: towers.Tower) -> tuple[Counter[str], float]:
    """The seconds that one core spends in each of `_PARTS`, and the int8 layers' operations."""
    tower.convert()
    graph = core().read_model(tower.file)
    settings = {"INFERENCE_PRECISION_HINT": "dynamic", "PERF_COUNT": "YES"}
    model = core().compile_model(graph, "CPU", settings | {"INFERENCE_NUM_THREADS": "1"})
    request = model.create_infer_request()
    for sample in tower.samples():
        request.infer([sample[np.newaxis]])
    fused = {node.get_friendly_name(): node for node in model.get_runtime_model().get_ops()}
    seconds, operations = Counter[str](), 0
    for step in (each for each in request.profiling_info if each.real_time):
        node = fused[step.node_name]
        seconds[part := _part_of(step, node)] += step.real_time.total_seconds()
        if part == _PARTS[0]:
            operations += 2 * np.prod(node.get_output_shape(0)) * node.get_input_shape(0)[-1]
    return seconds, operations


def _part_of(step: Any, node: Any) -> str:  # noqa: ANN401
    if step.node_type.startswith("FullyConnected"):
        return _PARTS[0] if step.exec_type.lower().endswith("i8") else _PARTS[2]
    return _PARTS[1 if "Softmax" in node.get_rt_info()["originalLayersNames"].astype(str) else 3]


def measured_peak(*, int8: bool) -> float:
    """Operations a second, from a chain of large matrix products on every core."""
    rows, width, depth = 1024, 1024, 12
    random = np.random.default_rng(0)
    x = parameter = op.parameter([1, rows, width], np.float32)
    for _ in range(depth):
        levels = random.integers(-63, 64, (width, width), dtype=np.int8)
        weight = floats(levels / 1200)
        if int8:
            x = op.fake_quantize(x, *map(floats, (-4 * 128 / 127, 4) * 2), 256)
            weight = op.multiply(op.convert(op.constant(levels), "f32"), floats(1 / 1200))
        x = op.matmul(x, weight, False, True)
    runner = Runner(compiled(ov.Model([x], [parameter])))
    inputs = [random.standard_normal((rows, width), dtype=np.float32)] * 4 * cores()
    seconds = []
    for _ in range(4):
        started = time.perf_counter()
        runner(inputs)
        seconds.append(time.perf_counter() - started)
    return 2 * rows * width**2 * depth * len(inputs) / min(seconds)
