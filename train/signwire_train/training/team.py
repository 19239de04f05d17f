"""The processes of one run and their devices. torchrun starts several, and otherwise there is one."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed

from signwire_train.refusal import Refusal

# The others wait while the first tracks an archive.
_PATIENCE = timedelta(days=30)


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @classmethod
    def join(cls, device: str, threads: int) -> "Team":
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)
        gpus, local = torch.cuda.device_count() * (device != "cpu"), int(os.environ.get("LOCAL_RANK", "0"))
        if device == "cuda" and not gpus:
            raise Refusal("--device cuda: PyTorch finds no GPU")
        if 0 < gpus <= local:
            raise Refusal(f"torchrun started more processes than this machine's {gpus} GPUs")
        chosen = torch.device("cuda", local) if gpus else torch.device("cpu")
        if gpus:
            torch.cuda.set_device(chosen)
        if int(os.environ.get("WORLD_SIZE", "1")) == 1:
            return cls(chosen)
        distributed.init_process_group("nccl" if gpus else "gloo", timeout=_PATIENCE)
        return cls(chosen, distributed.get_rank(), distributed.get_world_size())

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @property
    def has_bfloat16(self) -> bool:
        """Where the hardware lacks it, emulating it is slower than fp32."""
        if self.device.type == "cuda":
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))

    def autocast(self) -> Any:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.has_bfloat16)

    @contextlib.contextmanager
    def leader_first(self) -> Iterator[None]:
        """For work that fills a cache, which the others then only read."""
        if self.size > 1 and not self.leads:
            distributed.barrier()
        yield
        if self.size > 1 and self.leads:
            distributed.barrier()

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replaces each with its mean over the processes."""
        if self.size > 1:
            joined = torch.cat([tensor.flatten() for tensor in tensors])
            distributed.all_reduce(joined)
            for tensor, total in zip(tensors, joined.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(total.view_as(tensor) / self.size)

    def part(self) -> bool:
        """Ends the training, and says whether this process is the one that goes on to export."""
        if self.size > 1:
            distributed.barrier()
            distributed.destroy_process_group()
        return self.leads
