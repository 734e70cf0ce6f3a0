"""Times PyTorch's counterparts of Upsweep's operations. `mod.rs` describes the requests."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

try:
    import torch
except ImportError:
    print("absent: PyTorch is not installed")
    sys.exit()

DELAY_CYCLES_PER_RUN = 200_000


def read(index: int, size: int, dtype: torch.dtype) -> torch.Tensor:
    return (
        torch.from_file(f"in{index}", shared=True, size=size, dtype=torch.uint8)
        .cuda()
        .view(dtype)
    )


@dataclass
class Workload:
    """A loaded operation. Only `run` is timed, and `restore` precedes each run."""

    run: Callable[[], torch.Tensor]
    # Turns the result of `run` into the written operands, by their index.
    outputs: Callable[[torch.Tensor], dict[int, torch.Tensor]]
    restore: Callable[[], object] = lambda: None


def scatter(operation: str, width: int, sizes: list[int]) -> Workload:
    shape = (-1,) if width == 1 else (-1, width)
    data = torch.zeros(sizes[0] // 4, device="cuda").view(shape)
    indices = read(1, sizes[1], torch.int64)
    updates = read(2, sizes[2], torch.float32).view(shape)

    def run() -> torch.Tensor:
        if operation == "scatter_none":
            return data.index_put_((indices,), updates)
        return data.index_add_(0, indices, updates)

    return Workload(run, lambda result: {0: result}, data.zero_)


def reduce(operation: str, width: int, sizes: list[int]) -> Workload:
    matrix = read(0, sizes[0], torch.float32).view(-1, width)
    function = matrix.argmax if operation.startswith("argmax") else matrix.sum
    axis = 1 if operation.endswith("rows") else 0
    return Workload(lambda: function(axis), lambda result: {1: result})


def logsumexp(_operation: str, width: int, sizes: list[int]) -> Workload:
    matrix = read(0, sizes[0], torch.float32).view(-1, width)
    return Workload(lambda: torch.logsumexp(matrix, 1), lambda result: {1: result})


def expand(_operation: str, _width: int, sizes: list[int]) -> Workload:
    """Only the owners are timed: PyTorch has no call that gives the ranks too."""
    counts = read(0, sizes[0], torch.int32)
    total = sizes[1] // 4

    def outputs(owners: torch.Tensor) -> dict[int, torch.Tensor]:
        ranks = torch.arange(total, device="cuda") - (counts.cumsum(0) - counts)[owners]
        return {1: owners.int(), 2: ranks.int(), 3: counts.sum().int()}

    return Workload(lambda: torch.repeat_interleave(counts, output_size=total), outputs)


def top_k(_operation: str, width: int, sizes: list[int]) -> Workload:
    matrix = read(0, sizes[0], torch.float32).view(-1, width)
    k = sizes[1] // 4 // len(matrix)

    def outputs(indices: torch.Tensor) -> dict[int, torch.Tensor]:
        # PyTorch breaks ties in any way, so its indices are checked by their values.
        stable = matrix.argsort(dim=1, descending=True, stable=True)[:, :k]
        return {1: matrix.gather(1, indices), 2: stable.int().contiguous()}

    return Workload(lambda: matrix.topk(k).indices, outputs)


def median(_operation: str, _width: int, sizes: list[int]) -> Workload:
    return Workload(read(0, sizes[0], torch.float32).median, lambda result: {1: result})


def sample(_operation: str, width: int, sizes: list[int]) -> Workload:
    """Only the sort, the softmax and the running sum are timed, not the draw from them."""
    logits = read(0, sizes[0], torch.float32).view(-1, width)
    top_p = read(1, sizes[1], torch.float32).view(-1, 4)[:, 2:3].contiguous()
    randoms = read(2, sizes[2], torch.uint32).double().view(-1, 1) / 2**32

    def outputs(sums: torch.Tensor) -> dict[int, torch.Tensor]:
        nucleus = sums.gather(1, torch.searchsorted(sums, top_p))
        ranks = torch.searchsorted(sums, (nucleus * randoms).float())
        order = logits.argsort(dim=1, descending=True, stable=True)
        return {3: order.gather(1, ranks).int()}

    return Workload(
        lambda: logits.sort(descending=True).values.softmax(1).cumsum(1), outputs
    )


def search(_operation: str, _width: int, sizes: list[int]) -> Workload:
    keys, probes = (read(index, sizes[index], torch.int32) for index in range(2))
    return Workload(
        lambda: torch.searchsorted(keys, probes, out_int32=True),
        lambda result: {2: result},
    )


def group(_operation: str, _width: int, sizes: list[int]) -> Workload:
    """PyTorch numbers the groups by their keys. Renumbering them is not timed."""
    keys = read(0, sizes[0], torch.int32)

    def outputs(inverse: torch.Tensor) -> dict[int, torch.Tensor]:
        groups = inverse.max() + 1
        ordered = inverse.sort(stable=True)
        starts = torch.searchsorted(
            ordered.values, torch.arange(int(groups), device="cuda")
        )
        ids = ordered.indices[starts].argsort().argsort()
        return {1: ids[inverse].int(), 2: groups.int()}

    return Workload(lambda: torch.unique(keys, return_inverse=True)[1], outputs)


def totals(_operation: str, _width: int, sizes: list[int]) -> Workload:
    """PyTorch's sums are not repeatable."""
    ids, values = read(0, sizes[0], torch.int32), read(1, sizes[1], torch.float32)
    sums = torch.zeros(sizes[2] // 4, device="cuda")
    return Workload(
        lambda: sums.index_add_(0, ids, values), lambda result: {2: result}, sums.zero_
    )


def join(_operation: str, _width: int, sizes: list[int]) -> Workload:
    """PyTorch is told the number of pairs, so that it need not wait for it."""
    left, right = (read(index, sizes[index], torch.int32) for index in range(2))
    places = torch.arange(sizes[2] // 4, device="cuda", dtype=torch.int32)
    written = {}

    def run() -> torch.Tensor:
        keys, order = right.sort(stable=True)
        upper = torch.searchsorted(keys, left, right=True, out_int32=True)
        counts = upper - torch.searchsorted(keys, left, out_int32=True)
        ends = counts.cumsum(0, dtype=torch.int32)
        rows = torch.repeat_interleave(counts, output_size=len(places))
        written.update({2: rows, 4: ends[-1]})
        ranks = (upper - ends).index_select(0, rows) + places
        return order.int().index_select(0, ranks)

    return Workload(run, lambda result: {**written, 3: result})


def table_sort(_operation: str, _width: int, sizes: list[int]) -> Workload:
    first, second = (read(index, sizes[index], torch.int32) for index in (1, 2))

    def run() -> torch.Tensor:
        order = second.argsort(descending=True, stable=True)
        return order[first[order].argsort(stable=True)]

    return Workload(run, lambda result: {0: result.int()})


def argsort(operation: str, _width: int, sizes: list[int]) -> Workload:
    keys = read(0, sizes[0], torch.uint8 if operation.endswith("u8") else torch.float16)
    return Workload(lambda: keys.argsort(stable=True), lambda result: {1: result.int()})


def gather(_operation: str, _width: int, sizes: list[int]) -> Workload:
    values, indices = read(0, sizes[0], torch.uint8), read(1, sizes[1], torch.int32)
    return Workload(lambda: values.index_select(0, indices), lambda result: {2: result})


def histogram(_operation: str, _width: int, sizes: list[int]) -> Workload:
    """Without a range, `histc` finds one from the data, and waits for it."""
    values = read(0, sizes[0], torch.float32)
    return Workload(
        lambda: values.histc(sizes[1] // 4), lambda result: {1: result.int()}
    )


def elements(operation: str, width: int, sizes: list[int]) -> Workload:
    indices = read(1, sizes[1], torch.int64).view(-1, width)
    source = read(2, sizes[2], torch.float32).view(-1, width)
    target = torch.zeros_like(source)

    def run() -> torch.Tensor:
        if operation == "elements_add":
            return target.scatter_add_(1, indices, source)
        return torch.gather(source, 1, indices, out=target)

    return Workload(run, lambda result: {0: result}, target.zero_)


def load(operation: str, width: str, *operands: str) -> Workload:
    torch.use_deterministic_algorithms(operation.endswith("_ordered"))
    kinds = {
        "scatter": scatter,
        "reduce": reduce,
        "argmax": reduce,
        "logsumexp": logsumexp,
        "expand": expand,
        "top": top_k,
        "median": median,
        "sample": sample,
        "search": search,
        "group": group,
        "totals": totals,
        "join": join,
        "table": table_sort,
        "argsort": argsort,
        "gather": gather,
        "histogram": histogram,
        "elements": elements,
    }
    sizes = [int(operand[1:]) for operand in operands]
    return kinds[operation.split("_")[0]](operation, int(width), sizes)


def time(workload: Workload, runs: int) -> tuple[list[float], torch.Tensor]:
    """Returns the microseconds of each run, and the result of the last run."""
    events = [
        [torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(runs)
    ]
    # Holds the GPU back while the runs are queued, so that none waits for Python.
    torch.cuda._sleep(runs * DELAY_CYCLES_PER_RUN)
    for start, end in events:
        workload.restore()
        start.record()
        result = workload.run()
        end.record()
    torch.cuda.synchronize()
    return [1000 * start.elapsed_time(end) for start, end in events], result


def save(index: int, data: torch.Tensor) -> None:
    piece = torch.empty(min(data.numel(), 1 << 22), dtype=data.dtype, pin_memory=True)
    parts = data.view(-1).split(piece.numel())
    Path(f"out{index}").touch()
    with open(f"out{index}", "r+b") as file:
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
            workload = load(*arguments)
        elif verb == "time":
            times, result = time(workload, int(arguments[0]))
            reply = " ".join(map(str, times))
        else:
            for index, output in workload.outputs(result).items():
                save(index, output)
            del workload, result, output
            torch.cuda.empty_cache()
        print(reply, flush=True)


main()
