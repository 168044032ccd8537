"""Time a summary takes, against CTranslate2. The systems take turns, since machines drift."""

import os
import time
from collections.abc import Callable, Sequence

import numpy as np
from corpus import read_set
from peer import Peer
from systems import parser, print_setup

import nutgraf

System = Callable[[Sequence[str]], object]
PEER = "CTranslate2, checkpoint's settings"
GREEDY = "CTranslate2, greedy, 25 tokens or more"


def take_turns(
    systems: dict[str, System], blocks: Sequence[Sequence[str]]
) -> dict[str, np.ndarray]:
    """Seconds a document, for each block."""
    names = list(systems)
    seconds: dict[str, list[float]] = {name: [] for name in names}
    for system in systems.values():
        system([text[:600] for text in blocks[0][:2]])
    for turn, block in enumerate(blocks):
        for name in np.roll(names, turn):
            start = time.perf_counter()
            systems[name](block)
            seconds[name].append((time.perf_counter() - start) / len(block))
    return {name: np.array(times) for name, times in seconds.items()}


def report(title: str, seconds: dict[str, np.ndarray]) -> None:
    print(f"\n{title}\n")
    print("| System | Seconds an article | Against nutgraf | Range over turns |\n|---|---|---|---|")
    ours = seconds["nutgraf"]
    for name, times in seconds.items():
        ratios = times / ours
        spread = f"{ratios.min():.2f}-{ratios.max():.2f}"
        print(
            f"| {name} | {times.mean():.2f} | {times.sum() / ours.sum():.2f}x | {spread} |",
            flush=True,
        )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--single", type=int, default=24, help="articles, one at a time")
    arguments.add_argument("--blocks", type=int, default=2, help="blocks of 24 articles")
    arguments.add_argument("--batches", type=int, nargs="+", default=[2, 4, 8], help="the peer's")
    args = arguments.parse_args()
    print_setup()
    texts = [row["document"] for row in read_set(args.data, "cnn/test")]
    np.random.default_rng(0).shuffle(texts)
    summarizer = nutgraf.Summarizer.load()
    ours = {
        "nutgraf": lambda block: list(summarizer.summarize_many(block)),
        "nutgraf --effort best": lambda block: list(
            summarizer.summarize_many(block, effort="best")
        ),
    }

    if args.single:
        peers = {PEER: Peer(args.work), GREEDY: Peer(args.work, greedy=True)}
        systems = ours | {name: peer.summarize_many for name, peer in peers.items()}
        report("One article at a time", take_turns(systems, [[t] for t in texts[: args.single]]))

    if args.blocks:
        workers = os.cpu_count() or 1
        peers = {
            f"{PEER}, {workers} workers, batches of {batch}": Peer(
                args.work, workers=workers, batch=batch
            )
            for batch in args.batches
        }
        peers[f"{GREEDY}, {workers} workers, batches of 4"] = Peer(
            args.work, workers=workers, batch=4, greedy=True
        )
        systems = ours | {name: peer.summarize_many for name, peer in peers.items()}
        blocks = [texts[-24 * (n + 1) :][:24] for n in range(args.blocks)]
        report("Many articles", take_turns(systems, blocks))


if __name__ == "__main__":
    main()
