"""Reads a model hub's safetensors weights as float32, without PyTorch."""

from pathlib import Path

import ml_dtypes  # noqa: F401 (gives numpy its bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open


class Checkpoint:
    """The tensors of every *.safetensors in a folder, each read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            files = [safe_open(path, "numpy") for path in sorted(folder.glob("*.safetensors"))]
        except SafetensorError as error:
            raise ValueError(f"a safetensors file in {folder} is damaged: {error}") from error
        self._files = {name: file for file in files for name in file.offset_keys()}

    def tensor(self, name: str) -> NDArray[np.float32]:
        if name not in self._files:
            raise ValueError(f"no safetensors file in {self._folder} holds {name}")
        return self._files[name].get_tensor(name).astype(np.float32)
