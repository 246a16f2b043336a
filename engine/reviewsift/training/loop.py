"""The training loop that every network shares. It writes checkpoints, and resumes from them."""

import hashlib
import json
import os
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import batched
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import sdpa_kernel
from torch.utils.data import DataLoader

from reviewsift.core.files import open_atomically
from reviewsift.errors import UserError
from reviewsift.models.hub import get_base_model_directory
from reviewsift.models.runtime.torch_backend import ATTENTION_KERNELS, enter_mixed_precision
from reviewsift.models.weights import get_trained_parameters

CHECKPOINT_SECONDS = 180
WARMUP_FRACTION = 0.05
AVERAGE_DECAY = 0.997
MAX_WORKERS = 8

type LogCallback = Callable[[str], None]
type Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    encoder_rate: float
    head_rate: float = 2e-3
    seed: int = 1
    batch_tokens: int = 384


@dataclass(frozen=True)
class TrainingTask[Item]:
    identity: object  # the network and the data; a checkpoint is valid for these only
    build_network: Callable[[], torch.nn.Module]
    list_items: Callable[[random.Random], Sequence[Item]]  # of one epoch
    count_tokens: Callable[[Item], int]
    compute_summed_loss: Callable[[torch.nn.Module, Any], Tensor]  # of what `collate` returns
    collate: Callable[[Sequence[Item]], Any] = list


def is_large_encoder(base: str) -> bool:
    config = json.loads((get_base_model_directory(base) / "config.json").read_bytes())
    return bool(config.get("hidden_size", 768) >= 768)


def choose_encoder_learning_rate(base: str) -> float:
    """Return the rate for fine-tuning all of an encoder's layers."""
    return 5e-5 if is_large_encoder(base) else 1.5e-4


def iterate_in_workers[Item, Result](
    convert: Callable[[Item], Result], items: Sequence[Item], device: str
) -> Iterator[Result]:
    """Map `convert` over `items` in order: in forked processes beside a GPU, which would otherwise wait for Python."""
    if device != "cuda" or sys.platform != "linux":
        return map(convert, items)
    worker_count = min(len(os.sched_getaffinity(0)), MAX_WORKERS)
    dataset: Any = items
    return iter(DataLoader(dataset, None, collate_fn=convert, num_workers=worker_count, multiprocessing_context="fork"))  # type: ignore[arg-type]


def run_training_loop[Item](
    task: TrainingTask[Item], schedule: Schedule, checkpoint: Path, device: str, log: LogCallback
) -> Weights:
    """Return an exponential moving average of the trained weights."""
    run_id = hashlib.sha256(repr((task.identity, asdict(schedule))).encode()).hexdigest()
    state = torch.load(checkpoint, map_location=device, weights_only=True) if checkpoint.exists() else None
    if state and state.get("run") != run_id:
        raise UserError(f"{checkpoint.parent} holds a run with other settings or data. Choose another --out.")
    if state and "done" not in state:
        return dict(state["averaged"])

    torch.manual_seed(schedule.seed)
    network = task.build_network().to(device).train()
    weights = get_trained_parameters(network)
    current = {name: weight.detach() for name, weight in weights.items()}
    averaged = {name: weight.clone() for name, weight in current.items()}
    rates = {True: schedule.encoder_rate, False: schedule.head_rate}
    groups = [{"params": [w for name, w in weights.items() if ("encoder." in name) == key]} for key in rates]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    first_epoch = first_batch = 0
    if state:
        network.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        torch.set_rng_state(state["rng"].cpu())
        averaged, (first_epoch, first_batch) = state["averaged"], state["done"]
        log(f"Resuming in epoch {first_epoch + 1}, after batch {first_batch}")

    def save_checkpoint(**progress: object) -> None:
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with open_atomically(checkpoint) as file:
            torch.save({"run": run_id, "averaged": averaged, **progress}, file)

    scaler = torch.amp.GradScaler(enabled=device == "cuda")  # small gradients underflow in half precision
    saved_at, losses = time.monotonic(), []
    for epoch in range(first_epoch, schedule.epochs):
        batches = _create_batches(task, schedule.batch_tokens, random.Random(f"{schedule.seed}/{epoch}"))
        start = first_batch if epoch == first_epoch else 0
        for index, collated in enumerate(iterate_in_workers(task.collate, batches[start:], device), start):
            progress = (epoch + (index + 0.5) / len(batches)) / schedule.epochs
            for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
                group["lr"] = rate * min(progress / WARMUP_FRACTION, (1 - progress) / (1 - WARMUP_FRACTION))
            losses.append(_compute_gradients(task, network, batches[index], collated, scaler, schedule, device))
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            scaler.step(optimizer)
            scaler.update()
            update_rate = max(1 - AVERAGE_DECAY, 9 / (epoch * len(batches) + index + 10))
            torch._foreach_lerp_([*averaged.values()], [*current.values()], update_rate)

            if is_due := time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                position = epoch, index + 1
                save_checkpoint(
                    weights=current, optimizer=optimizer.state_dict(), rng=torch.get_rng_state(), done=position
                )
                saved_at = time.monotonic()
            if is_due or index + 1 == len(batches):
                log(f"Epoch {epoch + 1}, batch {index + 1} of {len(batches)}: loss {torch.stack(losses).mean():.3f}")
                losses = []
    save_checkpoint()  # a finished run needs a quarter of the space
    return averaged


def _compute_gradients[Item](
    task: TrainingTask[Item],
    network: torch.nn.Module,
    items: list[Item],
    collated: object,
    scaler: torch.amp.GradScaler,
    schedule: Schedule,
    device: str,
) -> Tensor:
    """Return the loss. A batch that does not fit in memory is split, and its gradients are accumulated."""
    size = len(items)
    while True:
        network.zero_grad()
        try:
            losses = []
            for part in [collated] if size == len(items) else map(task.collate, batched(items, size, strict=False)):
                with enter_mixed_precision(device), sdpa_kernel(ATTENTION_KERNELS):
                    loss = task.compute_summed_loss(network, part) / schedule.batch_tokens
                scaler.scale(loss).backward()
                losses.append(loss.detach())
            return torch.stack(losses).sum()
        except torch.OutOfMemoryError:
            if size == 1:
                raise
            size //= 2


def _create_batches[Item](task: TrainingTask[Item], batch_tokens: int, rng: random.Random) -> list[list[Item]]:
    if not (items := list(task.list_items(rng))):
        raise UserError(
            "This data has no usable labels. Label mentions, clauses, or the sentiment of single sentences."
        )
    rng.shuffle(items)
    batches: list[list[Item]] = [[]]
    for item in sorted(items, key=task.count_tokens):  # to minimize padding
        if batches[-1] and (len(batches[-1]) + 1) * task.count_tokens(item) > batch_tokens:
            batches.append([])
        batches[-1].append(item)
    rng.shuffle(batches)
    return batches
