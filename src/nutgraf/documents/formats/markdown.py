"""Markdown with its markup blanked out. Every other character keeps its offset."""

import html
import re

from markdown_it import MarkdownIt

from nutgraf.documents.files import decode
from nutgraf.documents.sentences import speaker_label

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(
    r"(?s)\A(---|\+\+\+)[ \t]*\r?\n\w[^\r\n]{0,80}[:=].{0,4000}?\n\1[ \t]*(?=\r?\n)"
)
_TARGET = r"(?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)|\[[^\]\n]{0,200}\])"
_LINK = re.compile(rf"(\[)[^\[\]]{{1,500}}(\]{_TARGET})")
_MARKUP = re.compile(
    rf"""
    (?P<ticks>`{{1,3}})(?P<code>[^`]{{1,500}})(?P=ticks)
  | (?P<entity>&\#?\w{{1,10}};)
  | <!--[\s\S]{{0,5000}}?--> | <(?P<tag>script|style)\b[\s\S]{{0,5000}}?</(?P=tag)>
  | !\[[^\]\n]{{0,500}}\]{_TARGET}                    # an image
  | </?[A-Za-z]\w{{0,12}}(?:\s[^<>=]{{1,40}}=[^<>]{{0,500}})?\s?/?> | <https?:[^<>\s]{{1,500}}>
  | \[\^\w{{1,20}}\]:?                                # a footnote's mark
  | (?<![\w*\\])[*_]{{1,3}}(?=[^\s*_]) | (?<=[^\s*_\\])[*_]{{1,3}}(?![\w*]) | ~~[^~\n]{{1,500}}~~
  | \\(?=[!-/:-@\[-`{{-~])
    """,
    re.VERBOSE,
)
_LINE_OPENING = re.compile(r"^(?:[ \t]*>)+|(?<=^[-*+] )\[[ xX]\]")
_UNREAD_BLOCK = re.compile(r"(?i)\s*<(?:!|script|style|pre)")
_HIDDEN = "\u2060"  # which `clean` removes
_HIDDEN_BY_SPACE = re.compile(f"(?<![^\\s]){_HIDDEN}+|(?<!{_HIDDEN}){_HIDDEN}++(?!\\S)")


def read(data: bytes) -> str:
    lines = _LINE.findall(_FRONT_MATTER.sub(lambda match: _blank(match[0]), decode(data)))
    kept = list(map(_blank, lines))
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    for token in parser.parse("".join(lines)):
        first, last = token.map or (0, 0)
        own = [
            _LINE_OPENING.sub(lambda match: _blank(match[0]), line) for line in lines[first:last]
        ]
        if token.type == "tr_open":
            own = [_without_markup(line).replace("|", "\t") for line in own]
        elif token.type == "heading_open":
            own = [_without_markup(own[0]), *map(_blank, own[1:])] if len(own) < 3 else own
        elif token.type == "paragraph_open":
            own = [_without_markup(_unwrapped(own)), *[""] * (len(own) - 1)]
        elif token.type == "html_block" and not _UNREAD_BLOCK.match(token.content):
            own = [_without_markup("".join(own)), *[""] * (len(own) - 1)]
        else:
            continue  # code, rules and the like stay blank
        kept[first:last] = own
    return "".join(kept)


def _unwrapped(lines: list[str]) -> str:
    """A paragraph on one line, but for hard breaks and speakers' turns."""
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        body = line.rstrip("\r\n")
        is_turn = speaker_label(following.replace("*", ""))
        wraps = following and not (body.endswith("  ") or is_turn)
        parts.append(body.ljust(len(line)) if wraps else line)
    return "".join(parts)


def _without_markup(text: str) -> str:
    text = _MARKUP.sub(_hidden, text)
    text = _LINK.sub(
        lambda m: f"{_HIDDEN}{m.string[m.end(1) : m.start(2)]}".ljust(len(m[0]), _HIDDEN), text
    )
    return _HIDDEN_BY_SPACE.sub(lambda match: " " * len(match[0]), text)


def _hidden(markup: re.Match[str]) -> str:
    kept = _HIDDEN * len(markup["ticks"] or "") + (
        markup["code"] or html.unescape(markup["entity"] or "")
    )
    return kept.ljust(len(markup[0]), _HIDDEN)


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)
