"""The rival: CTranslate2 int8 on the checkpoint that nutgraf uses by default."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

MODEL = "facebook/bart-large-cnn"
REVISION = "37f520fa929c961707657b28798b30c003dd100b"


class Peer:
    """With the checkpoint's generation settings."""

    def __init__(self, work: Path, *, workers: int = 1, batch: int = 1):
        checkpoint = Path(
            snapshot_download(
                MODEL, revision=REVISION, allow_patterns=["*.json", "*.txt", "*.safetensors"]
            )
        )
        converted = work / "ctranslate2-int8"
        if not (converted / "model.bin").exists():
            converter = ctranslate2.converters.TransformersConverter(str(checkpoint))
            converter.convert(str(converted), quantization="int8", force=True)
        self.files = converted, checkpoint / "tokenizer.json"
        self.tokenizer = Tokenizer.from_file(str(self.files[1]))
        self.tokenizer.enable_truncation(1024)
        self.translator = ctranslate2.Translator(
            str(converted),
            compute_type="int8",
            inter_threads=workers,
            intra_threads=max(1, (os.cpu_count() or 1) // workers),
        )
        settings = json.loads((checkpoint / "generation_config.json").read_text())
        self.options = {
            "max_batch_size": batch,
            "beam_size": settings["num_beams"],
            "min_decoding_length": settings["min_length"],
            "max_decoding_length": settings["max_length"],
            "length_penalty": settings["length_penalty"],
            "no_repeat_ngram_size": settings["no_repeat_ngram_size"],
        }

    def summarize_many(self, texts: Sequence[str], **changes: int) -> list[str]:
        sources = [encoding.tokens for encoding in self.tokenizer.encode_batch(list(texts))]
        # The prefix is the checkpoint's forced_bos_token_id.
        results = self.translator.translate_batch(
            sources, target_prefix=[["<s>"]] * len(sources), **self.options | changes
        )
        return [
            self.tokenizer.decode([self.tokenizer.token_to_id(t) for t in r.hypotheses[0]]).strip()
            for r in results
        ]
