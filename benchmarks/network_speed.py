"""Layers and functions in the fast kernels, beside a linear template of one layer.

A tap is one term of a sum. Each job runs on one thread, on the same 1920x1080 picture.
"""

from functools import partial

import numpy as np
from measure import best_times, cpu_seconds, print_machine

from cnn_model import Network, load_template

STEPS = 200
PICTURE = np.random.default_rng(1).integers(0, 256, (1080, 1920), np.uint8)


def taps(network: Network) -> int:
    """The entries of its matrices that are not zero."""
    template = network.template
    keys = ["A", "B", *(f"from.{name}" for name in template.layers)]
    layers = list(template.layers) or [None]
    return sum(
        np.count_nonzero(template.matrix(key, layer) != 0) for key in keys for layer in layers
    )


if __name__ == "__main__":
    print_machine()
    networks = {name: Network(load_template(name)) for name in ("diffuse", "median", "turing")}
    jobs = {
        name: partial(network.run, PICTURE, steps=STEPS, engine="fast", threads=1)
        for name, network in networks.items()
    }
    times = best_times(jobs, rounds=5, timer=cpu_seconds)
    rates = {name: taps(networks[name]) * PICTURE.size * STEPS / times[name] for name in jobs}
    for name, rate in rates.items():
        print(
            f"{name}: {taps(networks[name])} taps, {times[name]:.3f} s, {rate:.2g} taps/s, "
            f"{rate / rates['diffuse']:.2f} times the rate of diffuse"
        )
