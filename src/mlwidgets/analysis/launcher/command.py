"""The text after ``%mlw``: how it is split, read and written. Imports nothing heavy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from keyword import iskeyword
from typing import Any

OPTIONS = ("--target", "--model", "--features", "--out")
_QUOTES = "\"'"
_OPTION = re.compile(r"--?[A-Za-z][\w-]*(?==|$)")
_SETTING = re.compile(r"[^\W\d]\w*(?==(?!=))")


@dataclass(frozen=True)
class Word:
    """A run of text with no space outside its quotes and brackets, and where it starts."""

    text: str
    start: int
    closed: bool = True

    @property
    def key(self) -> str | None:
        """The option or setting that it begins, such as ``--target`` or ``alpha``."""
        match = _OPTION.match(self.text) or _SETTING.match(self.text)
        return match and match.group()

    @property
    def attached(self) -> "Word | None":
        """What follows its key and an equals sign."""
        cut = len(self.key or "") + 1
        return Word(self.text[cut:], self.start + cut) if len(self.text) >= cut else None


@dataclass
class Command:
    """``data``, ``model`` and the values of ``settings`` are source text, quotes included."""

    data: str = ""
    target: str | None = None
    model: str | None = None
    features: list[str] | None = None
    out: str | None = None
    settings: dict[str, str] = field(default_factory=dict)


def words(line: str) -> Iterator[Word]:
    """Split at spaces. In a quoted name or path, a backslash is an ordinary character."""
    at = 0
    while match := re.compile(r"\S").search(line, at):
        start = at = match.start()
        if line[at] == "#":
            return
        quote, raw, depth = "", False, 0
        while at < len(line) and (quote or depth > 0 or not line[at].isspace()):
            char = line[at]
            if quote:
                at += char == "\\" and not raw
                quote = "" if char == quote else quote
            elif char in _QUOTES:
                quote, raw = char, depth <= 0 and (at == start or line[at - 1] == "=")
            else:
                depth += (char in "([{") - (char in ")]}")
            at += 1
        yield Word(line[start:at], start, closed=not quote and depth <= 0)


def is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] in _QUOTES and text.find(text[0], 1) == len(text) - 1


def unquoted(text: str) -> str:
    return text[1:-1] if is_quoted(text) else text


def quoted(name: Any, *, always: bool = False) -> str:
    """Return a name as it must be typed."""
    text = str(name)
    if re.fullmatch(r"\w[\w.-]*", text) and not always:
        return text
    return f"'{text}'" if '"' in text else f'"{text}"'


def groups(line: str) -> list[tuple[str, list[Word]]]:
    """Split a line into each option or setting and its words. The data's key is empty."""
    runs: list[tuple[str, list[Word]]] = [("", [])]
    for word in words(line):
        if word.key:
            runs.append((word.key, [word.attached] if word.attached else []))
        else:
            runs[-1][1].append(word)
    return runs


def span(line: str, run: list[Word]) -> str:
    """Return the words as they were typed, spaces included."""
    return line[run[0].start : run[-1].start + len(run[-1].text)] if run else ""


def parse(line: str) -> Command:
    """Parse the text after ``%mlw``, or raise a ``ValueError`` of one line."""
    for word in words(line):
        if not word.closed:
            raise ValueError(f"A quote or a bracket is not closed in {word.text}")
    (_, data), *rest = groups(line)
    command, seen = Command(span(line, data)), set()
    for key, run in rest:
        name, text = key.lstrip("-"), span(line, run).strip()
        if key.startswith("-") and key not in OPTIONS:
            near = [option for option in OPTIONS if option.startswith(f"--{name}")]
            near += get_close_matches(key, OPTIONS, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(OPTIONS)}."
            raise ValueError(f"There is no option {key}. {hint}")
        if name in seen:
            raise ValueError(f"{key} is given twice. Give it once.")
        if not text:
            raise ValueError(f"{key} needs a value after it.")
        seen.add(name)
        if key == "--features":
            command.features = [unquoted(word.text) for word in run]
        elif key == "--target":
            command.target = unquoted(text)
        elif key == "--model":
            command.model = text
        elif key == "--out":
            command.out = variable_name(text)
        else:
            command.settings[key] = text
    return command


def variable_name(text: str) -> str:
    if not text.isidentifier() or iskeyword(text):
        raise ValueError(f"{text!r} cannot name a variable. Use a word such as w.")
    return text


def written(command: Command) -> str:
    """Return the line for a command's data, target, model and variable."""
    parts = ["%mlw", command.data]
    if command.target is not None:
        parts += ["--target", quoted(command.target)]
    for key, value in (("--model", command.model), ("--out", command.out)):
        parts += [key, value] if value else []
    return " ".join(parts)
