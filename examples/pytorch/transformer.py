#!/usr/bin/env python3
"""A small transformer for configs/pytorch.yaml.

The script marks ranges, which rocprofv3 records as roctx ranges. If $KERNELGATE_CAPTURE_DIR is set,
the script instead profiles itself with PyTorch's profiler, which works on NVIDIA GPUs too.
"""

import argparse
import contextlib
import os
import time
from typing import Iterator

import torch
from torch.nn import functional

GPU = torch.cuda.is_available()
LAYERS, TOKENS, HEADS, WIDTH = 4, 256, 8, 512


@contextlib.contextmanager
def region(name: str) -> Iterator[None]:
    with torch.profiler.record_function(name):
        with torch.cuda.nvtx.range(name) if GPU else contextlib.nullcontext():  # roctx on ROCm
            yield


def layer(x: torch.Tensor, weights: list[torch.Tensor], slow: bool) -> torch.Tensor:
    mixing, widening, narrowing = weights
    with region("attention"):
        heads = functional.linear(functional.layer_norm(x, [WIDTH]), mixing)
        query, key, value = heads.unflatten(-1, [3, HEADS, -1]).permute(2, 0, 3, 1, 4)
        if slow:
            mixed = (query @ key.mT / (WIDTH / HEADS) ** 0.5).softmax(-1) @ value
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value)
        x = x + mixed.transpose(1, 2).flatten(2)
    with region("mlp"):
        hidden = functional.gelu(functional.linear(functional.layer_norm(x, [WIDTH]), widening))
        return x + functional.linear(hidden, narrowing)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--slow", action="store_true", default="SLOW_ATTENTION" in os.environ,
                        help="unfused attention: a regression to try the gate on")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_default_device("cuda" if GPU else "cpu")
    torch.set_default_dtype(torch.float16 if GPU else torch.float32)
    shapes = [(3 * WIDTH, WIDTH), (4 * WIDTH, WIDTH), (WIDTH, 4 * WIDTH)]
    layers = [[torch.randn(shape) * 0.02 for shape in shapes] for _ in range(LAYERS)]
    tokens = torch.randn(options.batch, TOKENS, WIDTH)

    def run(name: str, steps: int) -> None:
        for _ in range(steps):
            with region(name):
                x = tokens
                for weights in layers:
                    x = layer(x, weights, options.slow)
                if GPU:  # Before ROCm 7.0, a range only holds the kernels that end inside it.
                    torch.cuda.synchronize()

    run("warm-up", 5)
    folder = os.environ.get("KERNELGATE_CAPTURE_DIR")
    with torch.profiler.profile() if folder else contextlib.nullcontext() as profile:
        start = time.perf_counter()
        run("step", options.steps)
        print(f"Rate: {options.batch * options.steps / (time.perf_counter() - start):.2f}")
    if profile:
        profile.export_chrome_trace(f"{folder}/trace.json")


if __name__ == "__main__":
    main()
