"""Stand-ins for the pretrained models, and the promises as assertions."""

import json
import re
from pathlib import Path

import numpy as np

from nutgraf.documents.document import Document
from nutgraf.documents.sentences import has_ending
from nutgraf.entities.analysis import find_entities
from nutgraf.entities.entity import Mention
from nutgraf.grounding.source import Source
from nutgraf.grounding.support import Judge

ARTICLE_PATH = Path(__file__).parents[1] / "examples" / "article.txt"
ARTICLE = ARTICLE_PATH.read_text(encoding="utf-8")
HARD = {
    case["id"]: case
    for case in map(
        json.loads, (Path(__file__).parent / "data/hard.jsonl").read_bytes().splitlines()
    )
}

NAMES = {
    "PERSON": "Ines Duarte|Tomas Ferreira|Ruth Okafor|Daniel Voss|Ana Maria Lund|Ana Lund|Ben Lund|"
    "Tobiah Renk|Odile Farrant|Duarte|Ferreira|Okafor|Voss|Lund|Renk|Farrant|Ana|Ben",
    "ORGANIZATION": "Kestrel Bay Fishermen's Association|Bank of America|Halvern",
    "LOCATION": r"Kestrel Bay|Gannet Island|New York|United States|U\.S\.|England|Leeds|Oslo",
}


class ListTagger:
    def find_names(self, document, *, threads):
        pattern = "|".join(f"(?P<{kind}>{names})" for kind, names in NAMES.items())
        return [Mention(*m.span(), m.lastgroup) for m in re.finditer(pattern, document.text)]


def judge_of(text, tagger=None):
    document = Document.parse(text)
    return Judge(Source(document, find_entities(document, tagger or ListTagger(), threads=1)))


def first_objection(judge, sentences):
    earlier = []
    for sentence in sentences:
        support = judge(sentence, earlier)
        if support.objection:
            return support.objection.reason
        earlier.append(support.alignment)
    return None


class ScriptedBackbone:
    """Writes the first of its scripts that the search lets it."""

    runs_in_parallel = True
    max_summary_tokens = 512

    def __init__(self, real, *scripts, window=1024):
        self.vocabulary, self.settings = real.vocabulary, real.settings
        self.max_source_tokens = window
        self.scripts = [[2, *self.vocabulary.source(text, limit=512)] for text in scripts]
        self.read = []

    def encode(self, tokens, *, threads):
        self.read.append(self.vocabulary.text(tokens))
        return ScriptedDecoder(self.scripts)


class ScriptedDecoder:
    def __init__(self, scripts):
        self.scripts = scripts
        self.beams = [[]]

    def step(self, tokens):
        logits = np.full((*tokens.shape, 1000), -np.inf, np.float32)
        logits[..., 2] = -60
        for beam, new, rows in zip(self.beams, tokens.tolist(), logits, strict=True):
            for token, row in zip(new, rows, strict=True):
                beam.append(token)
                for rank, script in reversed(list(enumerate(self.scripts))):
                    if script[: len(beam)] == beam and len(script) > len(beam):
                        row[script[len(beam)]] = -3 * rank
        return logits

    def logits(self, states):
        return states

    def reorder(self, parents):
        self.beams = [list(self.beams[parent]) for parent in parents]

    def cut(self, length):
        self.beams = [beam[:length] for beam in self.beams]


def assert_promises(summary, text, max_words=None):
    assert 0 < len(summary.text) <= len(text)
    assert len(summary.text.split()) <= min(max_words or 10**9, len(text.split()))
    for sentence in summary.sentences:
        assert sentence.evidence
        assert all(text[span.start : span.end].strip() for span in sentence.evidence)
        assert sentence.extracted or has_ending(sentence.text)
