"""A model that a program has loaded, and perhaps changed, as a folder that nutgraf can convert."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock

from nutgraf.documents.files import making_folder
from nutgraf.errors import InputError
from nutgraf.extras import require_extra
from nutgraf.model.checkpoint import Checkpoint
from nutgraf.runtime.conversion import cache_folder


def saved(model: Any, tokenizer: Any, revision: str | None) -> Path:
    """Either may be a name. The folder is named by their contents, and so is written only once."""
    require_extra("transformers", "a loaded model or tokenizer")
    import torch
    import transformers

    if isinstance(model, str | PathLike):
        folder = Checkpoint.find(str(model), revision=revision).folder
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    elif revision:
        raise InputError("revision is for a model given by name")
    if isinstance(tokenizer, str | PathLike):
        tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer, trust_remote_code=False)
    if not (isinstance(model, transformers.PreTrainedModel) and model.config.is_encoder_decoder):
        raise InputError(f"model must be a name or an encoder-decoder, not {type(model).__name__}")
    if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
        raise InputError("a loaded model needs its tokenizer too")

    settings = model.config.to_json_string(), model.generation_config.to_json_string()
    digest = hashlib.sha256(repr([*settings, sorted(tokenizer.get_vocab().items())]).encode())
    for tensor in (*model.parameters(), *model.buffers()):
        digest.update(tensor.detach().cpu().reshape(-1).view(torch.uint8).numpy().data)
    folder = cache_folder() / "loaded" / digest.hexdigest()[:20]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with making_folder(folder) as unfinished:
                model.save_pretrained(unfinished)
                tokenizer.save_pretrained(unfinished)
    return folder
