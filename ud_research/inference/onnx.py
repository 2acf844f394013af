"""The pipeline's `Scorer` on onnxruntime."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numpy.typing import NDArray

from ud_research.errors import InputError

ONNX_FOLDER = "onnx"


def has_vnni() -> bool:
    """Whether this is an x86 CPU that sums products of bytes in 32 bits."""
    features = get_host_cpu_features()
    return bool(features.get("avx512vnni") or features.get("avxvnni"))


class OnnxScorer:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the parser runs whole batches side by side, which scales better
        options.enable_mem_pattern = False  # it plans for each shape of input, and ours seldom repeat
        if not has_vnni():  # 8-bit sums would overflow. This gives the same results, at under half the speed.
            options.add_session_config_entry("session.x64quantprecision", "1")
        options.log_severity_level = 3
        self._folder = folder

        def opened(path: Path) -> tuple[Any, dict[str, int]]:
            try:
                session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
            except Exception as error:  # the library's errors share no narrower base
                raise InputError(f"{path} is damaged or half written: {error}") from error
            # An input that a graph does not use is not in it.
            return session, {x.name: int(x.name.removeprefix("input")) for x in session.get_inputs()}

        # The first session of a process sets how the thread that opens it treats denormal numbers.
        with ThreadPoolExecutor(1) as other_thread:
            self._graphs = {path.stem: other_thread.submit(opened, path).result() for path in folder.glob("*.onnx")}

    def __call__(self, part: str, *inputs: NDArray[Any]) -> NDArray[np.float32]:
        if part not in self._graphs:
            raise InputError(f"{self._folder / part}.onnx is missing: the model is incomplete.")
        session, places = self._graphs[part]
        return session.run(None, {name: inputs[place] for name, place in places.items()})[0]
