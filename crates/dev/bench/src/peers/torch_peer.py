"""Times PyTorch's counterparts of ScatterND. `mod.rs` describes the requests."""

import sys
from collections.abc import Callable
from pathlib import Path

try:
    import torch
except ImportError:
    print("absent: PyTorch is not installed")
    sys.exit()


def read(index: int, size: int, dtype: torch.dtype) -> torch.Tensor:
    return (
        torch.from_file(f"in{index}", shared=True, size=size, dtype=torch.uint8)
        .cuda()
        .view(dtype)
    )


def load(
    operation: str, width: str, *operands: str
) -> tuple[torch.Tensor, Callable[[], object]]:
    """Returns the data, and the call that scatters into it."""
    data_size, indices_size, updates_size = (int(operand[1:]) for operand in operands)
    shape = (-1,) if width == "1" else (-1, int(width))
    data = torch.zeros(data_size // 4, device="cuda").view(shape)
    indices = read(1, indices_size, torch.int64)
    updates = read(2, updates_size, torch.float32).view(shape)
    torch.use_deterministic_algorithms(operation.endswith("_ordered"))
    if operation == "scatter_none":
        return data, lambda: data.index_put_((indices,), updates)
    return data, lambda: data.index_add_(0, indices, updates)


def time(data: torch.Tensor, scatter: Callable[[], object], runs: int) -> list[float]:
    events = [
        [torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(runs)
    ]
    for start, end in events:
        data.zero_()
        start.record()
        scatter()
        end.record()
    torch.cuda.synchronize()
    return [1000 * start.elapsed_time(end) for start, end in events]


def save(data: torch.Tensor) -> None:
    piece = torch.empty(min(data.numel(), 1 << 22), pin_memory=True)
    parts = data.view(-1).split(piece.numel())
    Path("out0").touch()
    with open("out0", "r+b") as file:
        file.writelines(piece[: len(part)].copy_(part).numpy().data for part in parts)


def main() -> None:
    if not torch.cuda.is_available():
        print("absent: PyTorch has no CUDA device")
        return
    # Turning this on the first time imports much of PyTorch, so do it before anyone waits.
    torch.use_deterministic_algorithms(True)
    torch.zeros(1, device="cuda")
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}", flush=True)
    for line in sys.stdin:
        verb, *arguments = line.split()
        reply = "ok"
        if verb == "load":
            data, scatter = load(*arguments)
        elif verb == "time":
            reply = " ".join(map(str, time(data, scatter, int(arguments[0]))))
        else:
            save(data)
            del data, scatter
            torch.cuda.empty_cache()
        print(reply, flush=True)


main()
