#!/usr/bin/env python3
"""A small network for configs/jax.yaml. It profiles itself if $KERNELGATE_CAPTURE_DIR is set."""

import argparse
import contextlib
import os
import time

import jax

WIDTH = 1024


def forward(weights: jax.Array, x: jax.Array) -> jax.Array:
    for layer in weights:
        x = jax.nn.gelu(x @ layer)
    return x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    weights = jax.random.normal(jax.random.key(0), (4, WIDTH, WIDTH)) / WIDTH ** 0.5
    rows = jax.random.normal(jax.random.key(1), (options.batch, WIDTH))
    compiled = jax.jit(forward)
    compiled(weights, rows).block_until_ready()

    folder = os.environ.get("KERNELGATE_CAPTURE_DIR")
    with jax.profiler.trace(folder) if folder else contextlib.nullcontext():
        start = time.perf_counter()
        for step in range(options.steps):
            with jax.profiler.StepTraceAnnotation("step", step_num=step):
                compiled(weights, rows).block_until_ready()
        print(f"Rate: {options.batch * options.steps / (time.perf_counter() - start):.2f}")


if __name__ == "__main__":
    main()
