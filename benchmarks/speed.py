"""Time a summary takes, against CTranslate2. The systems take turns, since machines drift."""

import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from corpus import read_set
from peer import MODEL, REVISION, Peer
from systems import parser, print_setup, summarizer

from nutgraf.runtime.cores import usable_cores

System = Callable[[Sequence[str]], object]
PEER = "CTranslate2"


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


def by_nutgraf(**options) -> System:
    return lambda block: list(summarizer().summarize_many(block, **options))


def by_transformers() -> System:
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL, revision=REVISION)
    return lambda block: [
        model.generate(**tokenizer(text, truncation=True, max_length=1024, return_tensors="pt"))
        for text in block
    ]


def singly(texts: Sequence[str]) -> list[list[str]]:
    return [[text] for text in texts]


def one_article(texts: list[str], args: Namespace) -> None:
    systems = {
        "nutgraf": by_nutgraf(),
        "nutgraf --effort best": by_nutgraf(effort="best"),
        PEER: Peer(args.work).summarize_many,
    }
    report("One article at a time", take_turns(systems, singly(texts[: args.articles])))


def many_articles(texts: list[str], args: Namespace) -> None:
    workers = usable_cores()
    systems = {"nutgraf": by_nutgraf()} | {
        f"{PEER}, batches of {batch}": Peer(args.work, workers=workers, batch=batch).summarize_many
        for batch in args.batches
    }
    blocks = [texts[-args.articles * (n + 1) :][: args.articles] for n in range(2)]
    report("Many articles", take_turns(systems, blocks))


def same_search(texts: list[str], args: Namespace) -> None:
    peer = Peer(args.work)
    for beams in (1, 4):
        systems = {
            "nutgraf": by_nutgraf(guard=False, beams=beams),
            PEER: partial(peer.summarize_many, beam_size=beams),
        }
        turns = take_turns(systems, singly(texts[: args.articles // 2]))
        report(f"The same search: {beams} beams, no guard, no heads", turns)


def against_transformers(texts: list[str], args: Namespace) -> None:
    systems = {"nutgraf": by_nutgraf(), "transformers, fp32": by_transformers()}
    report("transformers", take_turns(systems, singly(texts[: args.articles // 4])))


def with_a_busy_core(texts: list[str], args: Namespace) -> None:
    def beside_a_loop(block: Sequence[str]) -> None:
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as loop:
            try:
                by_nutgraf()(block)
            finally:
                loop.kill()

    systems = {"nutgraf": by_nutgraf(), "nutgraf, beside a busy process": beside_a_loop}
    report("With one core taken", take_turns(systems, singly(texts[: args.articles // 2])))


def from_the_start(texts: list[str], args: Namespace) -> None:
    """Whole processes. GNU time measures their memory, which a fork of this one would inflate."""
    peaks: dict[str, int] = {}

    def process(name: str, *command: object) -> tuple[str, System]:
        def run(block: Sequence[str]) -> None:
            result = subprocess.run(
                ["time", "-f", "%M", sys.executable, *map(str, command)],
                input=block[0],
                capture_output=True,
                text=True,
                check=True,
            )
            peaks[name] = max(peaks.get(name, 0), int(result.stderr.split()[-1]) // 1024)

        return name, run

    script = Path(__file__).with_name("peer_script.py")
    systems = dict(
        [
            process("nutgraf", "-m", "nutgraf", "summarize", "-"),
            process("A minimal CTranslate2 script", script, *Peer(args.work).files),
            process("nutgraf --help", "-m", "nutgraf", "--help"),
            process("import nutgraf", "-c", "import nutgraf"),
        ]
    )
    report("From the start", take_turns(systems, singly(texts[: args.articles // 2])))
    print(f"\nPeak MB: {peaks}")


PARTS = {
    "one": one_article,
    "many": many_articles,
    "same": same_search,
    "start": from_the_start,
    "busy": with_a_busy_core,
    "transformers": against_transformers,
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments.add_argument("--articles", type=int, default=16, help="slow parts take fewer")
    arguments.add_argument("--batches", type=int, nargs="+", default=[2, 4, 8], help="the peer's")
    args = arguments.parse_args()
    print_setup()
    texts = [row["document"] for row in read_set(args.data, "cnn/test")]
    np.random.default_rng(0).shuffle(texts)
    for part in args.parts:
        PARTS[part](texts, args)


if __name__ == "__main__":
    main()
