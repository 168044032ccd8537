"""The cache of converted models. A folder in it is either whole or absent."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from filelock import FileLock
from platformdirs import user_cache_path

from nutgraf.errors import ModelError
from nutgraf.runtime.session import int8_products_are_exact

Precision = Literal["int8", "fp32"]

# Raise this when a graph changes: older conversions are then made again.
GRAPH_VERSION = 2

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("NUTGRAF_CACHE") or user_cache_path("nutgraf"))


def converted(
    checkpoint: Path, precision: Precision, convert: Callable[[Path, int | None], None]
) -> Path:
    """The folder that `convert(folder, weight_limit)` filled, now or in an earlier run."""
    weight_limit = None
    if precision == "int8":
        # With 7-bit weights a pair of products fits the 16 bits that older CPUs add them in.
        weight_limit = 127 if int8_products_are_exact() else 63
    name = f"v{GRAPH_VERSION}-{fingerprint(checkpoint)}-{weight_limit or 'fp32'}"
    folder = cache_folder() / name
    if folder.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                log.info("Converting a model for this CPU. This happens once.")
                unfinished = folder.with_suffix(".unfinished")
                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                convert(unfinished, weight_limit)
                _flush(unfinished)
                unfinished.rename(folder)
    except OSError as error:
        raise ModelError(
            f"cannot write to {folder.parent}: {error.strerror}; set NUTGRAF_CACHE elsewhere"
        ) from error
    return folder


def fingerprint(checkpoint: Path) -> str:
    digest = hashlib.sha256((checkpoint / "config.json").read_bytes())
    for path in sorted(checkpoint.glob("model*.safetensors")):
        status = path.stat()
        digest.update(f"{path.resolve()} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()[:16]


def _flush(folder: Path) -> None:
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
