"""Reads a model hub's safetensors weights with numpy alone."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# numpy has no bfloat16. Its bits are the upper half of a float32's.
_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Checkpoint:
    """The tensors of every *.safetensors in a folder, each read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries: dict[str, tuple[Path, int, str, list[int]]] = {}
        for path in sorted(folder.glob("*.safetensors")):
            with path.open("rb") as file:
                size = int.from_bytes(file.read(8), "little")
                if size > path.stat().st_size:
                    raise ValueError(f"{path} is not a safetensors file")
                header = json.loads(file.read(size))
            header.pop("__metadata__", None)
            for name, entry in header.items():
                self._entries[name] = (path, 8 + size + entry["data_offsets"][0], entry["dtype"], entry["shape"])

    def tensor(self, name: str) -> NDArray[np.float32]:
        if name not in self._entries:
            raise ValueError(f"no safetensors file in {self._folder} holds {name}")
        path, offset, kind, shape = self._entries[name]
        if kind not in _TYPES:
            raise ValueError(f"{name} in {path} is {kind}, not one of {', '.join(_TYPES)}")
        values = np.fromfile(path, _TYPES[kind], int(np.prod(shape)), offset=offset).reshape(shape)
        if kind == "BF16":
            return (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32)
