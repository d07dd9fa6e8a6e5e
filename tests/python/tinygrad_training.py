"""Trains a small convolutional network, and prints its losses: tinygrad_training.py [CPU]

With a processor's name it uses the emulator, and otherwise the device that DEV names.
"""

import json
import sys

import numpy as np
import swell.tinygrad
from tinygrad import Context, Device, GlobalCounters, Tensor, TinyJit, nn


def train() -> list[float]:
    random = np.random.default_rng(1)
    pictures = Tensor(random.standard_normal((8, 1, 6, 6), np.float32))
    labels = Tensor(random.integers(0, 4, 8, np.int32))
    filters = Tensor(random.standard_normal((4, 1, 3, 3), np.float32) / 3)
    weights = Tensor(random.standard_normal((16, 4), np.float32) / 4)
    optimizer = nn.optim.Adam([filters, weights], lr=0.05)

    def step() -> Tensor:
        optimizer.zero_grad()
        features = pictures.conv2d(filters).relu().max_pool2d().flatten(1)
        loss = (features @ weights).sparse_categorical_crossentropy(labels).backward()
        return loss.realize(*optimizer.schedule_step())

    compiled_step = TinyJit(step)
    with Context(TRAINING=1):
        return [compiled_step().item() for _ in range(5)]


def main() -> None:
    if len(sys.argv) > 1:
        swell.tinygrad.install(emulate=sys.argv[1])
        assert Device.DEFAULT == "AMD"
        # Waiting gives the modelled time, which BEAM searches by.
        with Context(DEBUG=2):
            assert (Tensor([1.0, 2.0]) * 2).tolist() == [2, 4]
        assert GlobalCounters.time_sum_s > 0
    print(json.dumps(train()))


if __name__ == "__main__":
    main()
