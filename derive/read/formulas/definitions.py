r"""`\newcommand` and its kin, read from the text of a file."""

from __future__ import annotations

import re
from typing import NamedTuple

from derive.read.formulas.macros import Macro, Macros

DEFINERS = (
    r"(?:new|renew|provide)command|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiter"
    r"|(?:New|Renew|Provide|Declare)DocumentCommand|(?:re)?newenvironment|[gex]?def|let"
)
DEFINITION = re.compile(rf"\\({DEFINERS})(?![a-zA-Z])\*?")

_BLANK = r"(?:\s|%[^\n]*)*+"
_COMMAND = r"\\[a-zA-Z@]+|\\."
_NAME = re.compile(rf"{_BLANK}(?:\{{\s*({_COMMAND}|[a-zA-Z*]+)\s*\}}|({_COMMAND}))")
_COUNT = re.compile(rf"{_BLANK}\[\s*([0-9])\s*\]")
_OPTION = re.compile(rf"{_BLANK}\[((?:[^\]{{}}]|\{{[^{{}}]*+\}}){{0,200}}+)\]")
_TOKEN = re.compile(rf"{_BLANK}({_COMMAND}|.)", re.DOTALL)
_LET = re.compile(rf"\s*=?\s*({_COMMAND}|.)")
_PATTERN = re.compile(r"[^{}]{0,200}(?=\{)")
_SPECIFICATION = re.compile(r"\s*(s?)\s*(?:O\{([^{}]*)\})?([m\s]*)")
_BRACES = re.compile(r"\\.|%[^\n]*|[{}]", re.DOTALL)


class Definition(NamedTuple):
    end: int
    macros: dict[str, Macro | None]  # None for a name whose meaning we cannot follow


class Groups:
    """The arguments of commands in a text. Braces are matched once, so unclosed ones cost nothing more."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._ends: dict[int, int] = {}
        self._matched = 0  # up to here

    def end(self, opening: int) -> int | None:
        if opening >= self._matched:
            pending, self._matched = [], len(self.text)
            for match in _BRACES.finditer(self.text, opening):
                if match[0] == "{":
                    pending.append(match.start())
                elif match[0] == "}":
                    self._ends[pending.pop()] = match.end()
                    if not pending:
                        self._matched = match.end()
                        break
        return self._ends.get(opening)

    def argument(self, at: int) -> tuple[str, int]:
        """The next group without its braces, or the next token; and where it ends."""
        match = _TOKEN.match(self.text, at)
        if match is None:
            return "", at
        if match[1] == "{" and (end := self.end(match.start(1))):
            return self.text[match.end() : end - 1], end
        return match[1], match.end()

    def option(self, at: int) -> tuple[str | None, int]:
        match = _OPTION.match(self.text, at)
        return (match[1], match.end()) if match else (None, at)


def read_definition(groups: Groups, command: re.Match[str], macros: Macros) -> Definition:
    """`command` matches `DEFINITION`. An environment becomes the macros `begin NAME` and `end NAME`."""
    definer, text = command[1], groups.text
    named = _NAME.match(text, command.end())
    if named is None:
        return Definition(command.end(), {})
    name, at = named[1] or named[2], named.end()
    macro: Macro | None
    if definer == "let":
        other = _LET.match(text, at)
        if other is None:
            return Definition(at, {})
        macro = None if other[1] == r"\relax" else macros.get(other[1]) or Macro(other[1], builtin=True)
        at = other.end()
    elif definer.endswith("def"):
        pattern = _PATTERN.match(text, at)
        if pattern is None or name == r"\csname":
            return Definition(at, {})
        prefix, *endings = (part.strip() for part in re.split("#[1-9]", pattern[0]))
        body, at = groups.argument(pattern.end())
        macro = Macro(body, tuple(endings), prefix=prefix)
    elif definer == "DeclareMathOperator":
        body, at = groups.argument(at)
        macro = Macro(rf"\operatorname{{{body}}}")
    elif definer == "DeclarePairedDelimiter":
        left, at = groups.argument(at)
        right, at = groups.argument(at)
        macro = Macro(rf"\left{left} #1 \right{right}", ("",), starred=True)
    elif definer.endswith("DocumentCommand"):
        specification, at = groups.argument(at)
        body, at = groups.argument(at)
        macro = _document_command(specification, body)
    else:
        count = _COUNT.match(text, at)
        default, at = groups.option(count.end()) if count else (None, at)
        body, at = groups.argument(at)
        macro = Macro(body, ("",) * int(count[1] if count else 0), default)
        if definer.endswith("environment"):
            closing, at = groups.argument(at)
            return Definition(at, {f"begin {name}": macro, f"end {name}": Macro(closing)})
    if not name.startswith("\\") or (definer.lower().startswith("provide") and macros.get(name)):
        return Definition(at, {})
    return Definition(at, {name: macro})


def _document_command(specification: str, body: str) -> Macro | None:
    match = _SPECIFICATION.fullmatch(specification)
    if match is None or match[1]:
        return None
    return Macro(body, ("",) * (match[3].count("m") + (match[2] is not None)), match[2])


def take_definitions(text: str, macros: Macros) -> tuple[str, Macros]:
    """The text with blanks in place of its definitions, and the macros with them added."""
    groups, pieces, at = Groups(text), [], 0
    while command := DEFINITION.search(text, at):
        line = text[max(at, text.rfind("\n", at, command.start())) : command.start()]
        end = command.end()
        if "%" in line.replace(r"\%", ""):
            end = text.find("\n", end) % (len(text) + 1)
        else:
            end, defined = read_definition(groups, command, macros)
            for name, macro in defined.items():
                macros = macros.define(name, macro)
        pieces += [text[at : command.start()], " " * (end - command.start())]
        at = end
    return "".join([*pieces, text[at:]]), macros
