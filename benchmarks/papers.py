"""The tables of Entity2Topic and DSGSum, at a size that suits a CPU. Run it again to resume."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from papers_runs import Run
from papers_tables import print_checks, print_claims, print_scores, scored
from systems import parser

from nutgraf.evaluation.baselines import BASELINES
from nutgraf.runtime.cores import usable_cores
from nutgraf.training.config import Config

CONFIGS = Path(__file__).parents[1] / "configs"
SEEDS = (0, 1, 2)
K_VALUES = (1, 2, 5, 10)
LEAD_WORDS = 8  # as long as a headline

TOPIC_VARIANTS = {
    "cnn+sd": {},
    "rnn+sd": {"encoder": "rnn"},
    "cnn": {"gate": False},
    "rnn": {"encoder": "rnn", "gate": False},
    "cnn+soft": {"gate": False, "attention": "soft"},
    "rnn+soft": {"encoder": "rnn", "gate": False, "attention": "soft"},
}
GRAPH_VARIANTS = {
    "dsgsum": {},
    "token-independent, fixed": {"token_independent": "fixed"},
    "token-independent, trained": {"token_independent": "trained"},
    "dense filter": {"filter": "dense"},
    "attention filter": {"filter": "attention"},
    "cross-attention": {"fusion": "cross_attention"},
    "entity-to-context": {"entity_to_context": True},
    "copy": {"copy": True},
}
TRIPLE_FILTER = "10-word filter"
TOPIC_CLAIMS = {
    "Entities help": (["cnn+sd"], ["base"]),
    "Firm attention beats soft": (["cnn", "rnn"], ["cnn+soft", "rnn+soft"]),
    "The gate helps": (["cnn+sd", "rnn+sd"], ["cnn", "rnn"]),
    "Convolutions beat the GRU": (["cnn+sd", "cnn", "cnn+soft"], ["rnn+sd", "rnn", "rnn+soft"]),
}

Systems = dict[str, list[Run]]
"""A run for each seed."""


class Study:
    """The variants of one config on one data set."""

    def __init__(self, config: str, data: Path, work: Path, changes: Mapping, **test: int | None):
        self._table = tomllib.loads((CONFIGS / config).read_text(encoding="utf-8"))
        self._work, self._test = work, test | {"test": data / "test.jsonl.gz"}
        self.heads = self._table.get("heads", [])
        self._table["data"] |= {s: str(data / f"{s}.jsonl.gz") for s in ("train", "validation")}
        for section, values in changes.items():
            self._table.setdefault(section, {}).update(values)

    def run(self, name: str, *heads: Mapping, seed: int = 0, **entities: int) -> Run:
        table = self._table | {
            "output": str(self._work / f"{name.replace(',', '').replace(' ', '-')}-seed{seed}"),
            "seed": seed,
            "heads": list(heads),
            "entities": self._table.get("entities", {}) | entities,
        }
        return Run(Config.of(table), **self._test)


def carry_out(runs: Iterable[Run]) -> None:
    """A run on each core: these models are too small to keep two busy."""
    os.environ["OMP_NUM_THREADS"] = "1"
    missing = [run for run in runs if not run.result_file.exists()]
    with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
        for run, _ in zip(missing, pool.map(Run.carry_out, missing), strict=True):
            print(f"Finished {run.result_file.stem}", flush=True)


def all_runs(systems: Systems) -> list[Run]:
    return [run for runs in systems.values() for run in runs]


def headlines(data: Path, work: Path, epochs: int) -> None:
    changes = {
        "backbone": {"word_vectors": str(data / "formats/glove.6B.50d.top20k.txt.gz")},
        "training": {"epochs": epochs},
    }
    study = Study(
        "small-gru.toml", data / "gigaword", work, changes, test_limit=None, swapped_texts=500
    )
    head = {"kind": "entity2topic", "size": 64, "maps": [40, 30, 30], "dropout": 0.2}
    head |= {"vectors": "trained", "k": 5}
    systems = {
        "base": [study.run("base", seed=seed) for seed in SEEDS],
        **{name: [study.run(name, head | own)] for name, own in TOPIC_VARIANTS.items()},
        "cnn+sd, in attention": [study.run("in-attention", head | {"injection": "attention"})],
    }
    systems["cnn+sd"] += [study.run("cnn+sd", head, seed=seed) for seed in SEEDS[1:]]
    by_k = {k: study.run("cnn+sd" if k == 5 else f"k{k}", head | {"k": k}) for k in K_VALUES}
    carry_out([*all_runs(systems), *(run for k, run in by_k.items() if k != 5)])

    leads = {f"First {LEAD_WORDS} words": lambda text: " ".join(text.split()[:LEAD_WORDS])}
    scores = scored(systems, leads, "rougeL")
    print_scores("Gigaword", systems, scores)
    print_claims(TOPIC_CLAIMS, scores)
    print_checks(systems, scores)
    found = (f"{k}: {run.result()['perplexity']:.2f}" for k, run in by_k.items())
    print(f"\nPerplexity by k: {', '.join(found)}")


def articles(data: Path, work: Path, train: int, test: int) -> None:
    changes = {
        "data": {"train_limit": train, "validation_limit": 120},
        "backbone": {"precision": "fp32"},
        "training": {"epochs": 1},
        "entities": {"encode_names": False},
        "decoding": {"guard": False, "beams": 1},
    }
    study = Study(
        "small-heads.toml", data / "cnn", work, changes, test_limit=test, swapped_texts=30
    )
    topic = {"kind": "entity2topic", "size": 128, "maps": [80, 60, 60], "k": 10, "dropout": 0.2}
    graph = {"kind": "dsgsum", "size": 128, "feed_forward_size": 512}
    topics = {name: [study.run(name, topic | own)] for name, own in TOPIC_VARIANTS.items()}
    graphs = {name: [study.run(name, graph | own)] for name, own in GRAPH_VARIANTS.items()}
    graphs[TRIPLE_FILTER] = [study.run(TRIPLE_FILTER, graph, max_entity_words=10)]
    systems = {**topics, **graphs, "small-heads.toml": [study.run("small-heads", *study.heads)]}
    carry_out(all_runs(systems))
    systems = {"base": [replace(topics["cnn+sd"][0], is_trained=False)], **systems}
    carry_out(systems["base"])

    scores = scored(systems, BASELINES, "rougeLsum")
    print_scores("CNN", systems, scores)
    variants = {f"{name} beats dsgsum": ([name], ["dsgsum"]) for name in list(graphs)[1:]}
    print_claims(TOPIC_CLAIMS | {"The graph helps": (["dsgsum"], ["base"])} | variants, scores)
    print_checks(systems, scores)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["gigaword", "cnn"])
    arguments.add_argument("--epochs", type=int, default=3, help="over Gigaword")
    arguments.add_argument("--train", type=int, default=800, help="CNN articles to train on")
    arguments.add_argument("--test", type=int, default=120, help="CNN articles to summarize")
    args = arguments.parse_args()
    if args.only != "cnn":
        headlines(args.data, args.work / "papers" / f"gigaword-{args.epochs}", args.epochs)
    if args.only != "gigaword":
        work = args.work / "papers" / f"cnn-{args.train}-{args.test}"
        articles(args.data, work, args.train, args.test)


if __name__ == "__main__":
    main()
