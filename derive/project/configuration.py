"""The settings of a project, from `derive.toml` or `pyproject.toml`. Nothing in them is run."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatch
from typing import Any, get_args

from derive import syntax
from derive.document import FailOn, Notice, Settings
from derive.syntax import limits
from derive.terms import Place

_OWN_FILE, _SHARED_FILE = "derive.toml", "pyproject.toml"
_LISTS = ("exclude", "macros", "directives")
_KEYS = (*_LISTS, "fail-on", "baseline")
_SHARED_TABLE = re.compile(r"^[ \t]*(?:\[[ \t]*)?(?:tool[ \t]*\.[ \t]*)?[\"']?derive\b", re.MULTILINE)
_MOST_ENTRIES = {"exclude": 1000, "macros": 100, "directives": 1000}
_MOST_WILDCARDS = 6  # the time to match a pattern is exponential in their number
_MOST_DOTS = 100  # and tomllib's is quadratic in those of a key
_LONG_KEY = re.compile(rf"""\.(?:[\w"' \t-]++\.){{{_MOST_DOTS}}}""")
_DIRECTIVE = re.compile(r"\s*(?:%\s*)?(?:derive\s*:\s*)?((?:let|assume)\s.*)", re.DOTALL)


class SettingsError(ValueError):
    """A settings file or a baseline that cannot be used."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.notice = Notice(message, place)


class Exclusion:
    """Patterns as in `.gitignore`, which are relative to each of some folders."""

    def __init__(self, patterns: Sequence[str], folders: Sequence[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._patterns, self._folders = patterns, folders
        self._spec = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)

    def covers(self, file: str) -> bool:
        path = os.path.abspath(file)
        names = (os.path.relpath(path, folder or os.curdir) for folder in self._folders)
        if any(self._spec.match_file(name) for name in names if name.split(os.sep)[0] != os.pardir):
            return True
        return any(
            fnmatch(path, whole) or fnmatch(path, os.path.join(whole, "*")) for whole in self._patterns
        )


@dataclass(frozen=True)
class Configuration:
    """What holds for one document. Its paths are usable from the working folder."""

    file: str | None = None
    exclusion: Exclusion | None = None
    preamble: syntax.Preamble = syntax.NO_PREAMBLE
    fail_on: FailOn = "refuted"
    baseline: str | None = None

    def excludes(self, file: str) -> bool:
        return self.exclusion is not None and self.exclusion.covers(file)


class Configurations:
    """Finds the settings of each document, and puts the options over them. Each folder is looked at once."""

    def __init__(self, options: Settings, paths: Sequence[str] = ()) -> None:
        """`paths` are those of the command line. An option `exclude` is relative to its folders too."""
        self._overrides: dict[str, Any] = {}
        if options.exclude is not None:
            folders = [os.curdir, *filter(os.path.isdir, paths)]
            self._overrides["exclusion"] = _exclusion(options.exclude, folders, Place("--exclude", 0))
        self._overrides |= {
            key: getattr(options, key) for key in ("fail_on", "baseline") if getattr(options, key)
        }
        self._macros = options.macros
        self._found: dict[str, Configuration] = {}

    def of(self, file: str) -> Configuration:
        """Raises `SettingsError`."""
        return self._in(os.path.dirname(os.path.abspath(file)), os.path.isabs(file))

    def _in(self, folder: str, is_absolute: bool) -> Configuration:
        if folder not in self._found:
            found, parent = _read(folder if is_absolute else os.path.relpath(folder)), os.path.dirname(folder)
            if found is None and parent != folder:
                self._found[folder] = self._in(parent, is_absolute)
            else:
                self._found[folder] = self._overridden(found or Configuration())
        return self._found[folder]

    def _overridden(self, found: Configuration) -> Configuration:
        if self._macros is not None:
            files = tuple(_macro_file(path, os.path.dirname(path), Place(path, 0)) for path in self._macros)
            found = replace(found, preamble=found.preamble._replace(macro_files=files))
        return replace(found, **self._overrides)


def _read(folder: str) -> Configuration | None:
    """The settings that this very folder has."""
    for name in (_OWN_FILE, _SHARED_FILE):
        path = os.path.normpath(os.path.join(folder, name))
        if os.path.isfile(path) and (settings := _SettingsFile(path)).table is not None:
            return settings.configuration()
    return None


class _SettingsFile:
    def __init__(self, path: str) -> None:
        self.path, self.folder = path, os.path.dirname(path)
        try:
            self.source = syntax.Source(path, syntax.load_text(path, limits.SETTINGS_BYTES))
        except syntax.ReadError as error:
            raise SettingsError(str(error), Place(path, 0)) from None
        self._start = 0  # of its table
        self.table = self._table() if path.endswith(_OWN_FILE) else self._shared_table()

    def _table(self) -> Any:
        import tomllib

        if long_key := _LONG_KEY.search(self.source.text):
            raise SettingsError(
                f"a key has more dots than the limit of {_MOST_DOTS}", self._at(long_key.start())
            )
        try:
            return tomllib.loads(self.source.text)
        except tomllib.TOMLDecodeError as error:
            at = re.search(r"\(at line (\d+), column (\d+)\)$", str(error))  # before Python 3.14, only here
            place = (
                Place(self.path, *map(int, at.groups())) if at else self._at(len(self.source.text.rstrip()))
            )
            cause = re.sub(r" \(at [^()]*\)$", "", str(error))
            line = self.source.text.split("\n")[place.line - 1]
            hint = "; write LaTeX between single quotes" if '"' in line and "\\" in line else ""
            raise SettingsError(f"this is not valid TOML: {cause}{hint}", place) from None
        except (RecursionError, ValueError):
            message = "this TOML is nested too deeply, or has a huge number"
            raise SettingsError(message, Place(self.path, 0)) from None

    def _shared_table(self) -> Any:
        """None if it has none. A file that does not speak of derive is not parsed, and may have faults."""
        if (heading := _SHARED_TABLE.search(self.source.text)) is None:
            return None
        self._start = heading.start()
        tools = self._table().get("tool")
        return tools.get("derive") if isinstance(tools, dict) else None

    def _at(self, offset: int) -> Place:
        return Place(*self.source.place(offset)[:3])

    def _offset(self, key: str, value: str = "") -> int:
        """Where a key stands, or one of its values if that is written as it reads."""
        named = re.compile(rf"(?<![\w-])[\"']?{re.escape(key)}[\"']?[ \t]*[=.\]]")
        lines = (
            found for found in named.finditer(self.source.text, self._start) if not self._is_comment(found)
        )
        start = next((found.start() for found in lines), self._start)
        return max(self.source.text.find(value, start), start)

    def _is_comment(self, found: re.Match[str]) -> bool:
        line = self.source.text[self.source.text.rfind("\n", 0, found.start()) + 1 : found.start()]
        return line.lstrip().startswith("#")

    def _error(self, message: str, key: str, value: str = "") -> SettingsError:
        return SettingsError(message, self._at(self._offset(key, value)))

    def configuration(self) -> Configuration:
        if not isinstance(self.table, dict):
            raise SettingsError("`tool.derive` must be a table of settings", self._at(self._start))
        for key, value in self.table.items():
            self._validate(key, value)
        exclude, macros, directives = (self.table.get(key, []) for key in _LISTS)
        baseline = self.table.get("baseline")
        preamble = syntax.Preamble(
            tuple(
                _macro_file(self._beside(name), self.folder, self._at(self._offset("macros", name)))
                for name in macros
            ),
            tuple(map(self._directive, directives)),
        )
        return Configuration(
            self.path,
            _exclusion(exclude, [self.folder], self._at(self._offset("exclude"))),
            preamble,
            self.table.get("fail-on", "refuted"),
            None if baseline is None else self._beside(baseline),
        )

    def _validate(self, key: str, value: object) -> None:
        if key not in _KEYS:
            nearest = _nearest(key, _KEYS)
            hint = f". In {_OWN_FILE} the keys stand under no heading" if isinstance(value, dict) else ""
            raise self._error(f"`{key}` is not a setting; the nearest is `{nearest}`{hint}", key)
        is_list = isinstance(value, list) and all(
            isinstance(item, str) and "\0" not in item for item in value
        )
        if key in _LISTS and not is_list:
            raise self._error(f"`{key}` must be a list of strings, as in {key} = ['...']", key)
        if isinstance(value, list) and len(value) > _MOST_ENTRIES.get(key, len(value)):
            raise self._error(f"`{key}` has more entries than the limit of {_MOST_ENTRIES[key]:,}", key)
        if key not in _LISTS and (not isinstance(value, str) or "\0" in value):
            raise self._error(f"`{key}` must be a string", key)
        if key == "fail-on" and value not in (levels := get_args(FailOn)):
            nearest = _nearest(str(value), levels)
            raise self._error(f"`fail-on` is one of {', '.join(levels)}; the nearest is `{nearest}`", key)

    def _beside(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def _directive(self, text: str) -> syntax.Source:
        if re.search(r"[\x00-\x1f]", text.replace("\n ", " ").strip()):
            message = (
                r"a control character stands in this directive, as `\t` or `\n` gives; use single quotes"
            )
            raise self._error(message, "directives")
        if (words := _DIRECTIVE.fullmatch(text)) is None:
            raise self._error("a directive in the settings starts with `let` or `assume`", "directives", text)
        return self.source.excerpt(words[1], self._offset("directives", words[1]))


def _nearest(word: str, choices: Sequence[str]) -> str:
    return get_close_matches(word.casefold(), choices, n=1, cutoff=0)[0]


def _exclusion(patterns: Sequence[str], folders: Sequence[str], place: Place) -> Exclusion | None:
    if any(len(re.findall(r"\*+", pattern)) > _MOST_WILDCARDS for pattern in patterns):
        raise SettingsError(
            f"a pattern of `exclude` has more wildcards than the limit of {_MOST_WILDCARDS}", place
        )
    try:
        return Exclusion(patterns, folders) if patterns else None
    except (ValueError, re.error) as error:
        raise SettingsError(f"a pattern of `exclude` is not valid: {error}", place) from None


def _macro_file(path: str, folder: str, place: Place) -> str:
    """The path, if settings in this folder may read it."""
    try:
        syntax.check_access(path, folder)
        syntax.load_text(path, limits.SETTINGS_BYTES)
    except syntax.ReadError as error:
        raise SettingsError(f"the file of macros {error}", place) from None
    return path
