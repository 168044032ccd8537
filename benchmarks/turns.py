"""Timing systems in turns, since a machine's speed drifts."""

import time
from collections.abc import Callable, Sequence

import numpy as np

System = Callable[[Sequence[str]], object]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def singly(texts: Sequence[str]) -> list[list[str]]:
    return [[text] for text in texts]


def compare(title: str, systems: dict[str, System], blocks: Sequence[Sequence[str]]) -> None:
    """Prints the seconds that each takes a text, and their ratio to the first's."""
    names = list(systems)
    took: dict[str, list[float]] = {name: [] for name in names}
    for system in systems.values():
        system([text[:1200] for text in blocks[0][:2]])
    for turn, block in enumerate(blocks):
        for name in np.roll(names, turn):
            took[name].append(seconds(systems[name], block) / len(block))
    print(f"\n{title}, {sum(map(len, blocks))} articles\n")
    print(
        "| System | Seconds an article | Against the first | Range over turns |\n|---|---|---|---|"
    )
    first = np.array(took[names[0]])
    for name, times in took.items():
        ratios = times / first
        spread = f"{ratios.min():.2f}-{ratios.max():.2f}"
        ratio = np.sum(times) / first.sum()
        print(f"| {name} | {np.mean(times):.2f} | {ratio:.2f}x | {spread} |", flush=True)
