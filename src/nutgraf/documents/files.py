"""Reading a text file or standard input, and replacing a file."""

import os
import sys
from pathlib import Path

import chardet

from nutgraf.documents.document import MAX_CHARACTERS
from nutgraf.errors import InputError

STANDARD_INPUT = "-"
MAX_BYTES = 4 * MAX_CHARACTERS


def read_text(name: str) -> str:
    """In whatever encoding it was saved. Line ends stay as they are, so that offsets hold."""
    try:
        if name == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(name).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        return data.decode(chardet.detect(data, max_bytes=MAX_BYTES)["encoding"] or "")
    except (LookupError, UnicodeError) as error:
        raise InputError("it is a binary file, not text") from error


def shown(name: str) -> str:
    return "standard input" if name == STANDARD_INPUT else name


def put_in_place(unfinished: Path, path: Path) -> None:
    """Replaces `path` atomically, once the new file is safely on disk."""
    unfinished.chmod(0o644)  # safetensors writes for the owner alone
    with unfinished.open("rb+") as file:
        os.fsync(file.fileno())
    unfinished.replace(path)
