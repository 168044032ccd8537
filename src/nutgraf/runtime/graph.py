"""A small builder of ONNX graphs, whose weights stream to a file beside the graph."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import helper, numpy_helper

_CONTRIB = "com.microsoft"
_CONTRIB_OPS = {"BiasGelu", "FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
_PAGE = 4096


class Graph:
    """Values are the names of tensors. An array given to `op` becomes a constant."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._names = (f"t{number}" for number in count())
        self.proto = onnx.GraphProto(name="nutgraf")

    def input(self, name: str, dtype: type[np.generic]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.proto.input.append(helper.make_tensor_value_info(name, element, None))
        return name

    def output(self, *values: str) -> None:
        self.proto.output.extend(map(helper.make_empty_tensor_value_info, values))

    def op(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(np.asarray(x)) for x in inputs]
        result = next(self._names)
        domain = _CONTRIB if kind in _CONTRIB_OPS else ""
        self.proto.node.append(helper.make_node(kind, names, [result], domain=domain, **attributes))
        return result

    def split(self, value: str, parts: int) -> list[str]:
        """Along the last axis."""
        results = [next(self._names) for _ in range(parts)]
        self.proto.node.append(
            helper.make_node("Split", [value], results, axis=-1, num_outputs=parts)
        )
        return results

    def _constant(self, array: np.ndarray) -> str:
        name = next(self._names)
        if array.nbytes < 16 * _PAGE:
            tensor = numpy_helper.from_array(array, name)
        else:
            tensor = onnx.TensorProto(
                name=name,
                dims=array.shape,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                data_location=onnx.TensorProto.EXTERNAL,
            )
            for key, value in self._store(array).items():
                tensor.external_data.add(key=key, value=str(value))
        self.proto.initializer.append(tensor)
        return name

    def _store(self, array: np.ndarray) -> Mapping[str, object]:
        self._weights.write(bytes(-self._weights.tell() % _PAGE))  # aligned, to be mapped
        offset = self._weights.tell()
        self._weights.write(array.tobytes())
        return {"location": Path(self._weights.name).name, "offset": offset, "length": array.nbytes}


@contextmanager
def writing_graph(path: Path) -> Iterator[Graph]:
    with path.with_suffix(".weights").open("wb") as weights:
        graph = Graph(weights)
        yield graph
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)]
    model = helper.make_model(graph.proto, opset_imports=opsets, ir_version=10)
    path.write_bytes(model.SerializeToString())
