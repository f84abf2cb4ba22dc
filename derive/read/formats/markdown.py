"""Markdown to items: CommonMark with dollars, and the blocks of Quarto, R Markdown and MyST."""

from __future__ import annotations

import os
import re

from derive.read.formats.collector import PARTS, Collector, beside
from derive.read.formats.delimiters import DISPLAY_NAME, read_display
from derive.read.formulas.definitions import DEFINITION, Groups, read_definition, take_definitions
from derive.read.formulas.macros import Macro
from derive.read.items import Boundary
from derive.read.source import Source

# The first line is only for speed: it passes over the characters at which nothing can start.
_NEXT = re.compile(
    r"(?:^|(?=[\n<{$\\`*\[\]_]))(?:"
    r"(?P<fence>^(?P<indent>[ \t>]*+(?:[-*+] +|\d+\. +)?)"
    r"(?P<bar>`{3,}+(?![^\n]*`)|~{3,}+|:{3,}+)(?P<info>[^\n]*))"
    r"|(?P<heading>^ {0,3}(?P<level>\#{1,6}) +(?P<title>[^\n]*))"
    r"|(?P<underlined>^(?P<text>\w[^\n$`]{0,200})\n(?P<rule>={3,}|-{3,}) *$)"
    r"|(?P<item>^[ \t]*+(?:[-*+]|\d{1,3}[.)]|!!!|\?\?\?\+?) +)"
    r"|(?P<remark>^%[^\n]*)"
    r"|(?P<blank>\n[ \t>]*+(?=\n))"
    r"|(?P<indented>^(?: {4}|\t)[ \t]*+(?=\S))"
    r"|(?P<comment><!--)"
    r"|(?P<html><(?P<tag>pre|code|script|style)\b)"
    r"|(?P<include>\{\{< *include +(?P<file>[^>\n]{1,500}?) *>\}\})"
    r"|(?P<role>\{math\}`(?P<formula>[^`]{1,5000})`)"
    rf"|(?P<display>\$\$|\\\\?\[|\\begin\{{{DISPLAY_NAME}\}})"
    r"|(?P<inline>\$|\\\\?\()"
    r"|(?P<code>`++)"
    r"|(?P<command>\\(?:[a-zA-Z]+|.))"
    r"|(?P<markup>\]\([^()\s]{0,500}\)|</?[a-zA-Z][^<>$\n]{0,200}>|[*\[\]]++|(?<!\w)_++|_++(?!\w)|^>++))",
    re.MULTILINE,
)
_INLINE = re.compile(
    r"`([^`]{1,5000}+)`\$|((?:[^$\\`\n]|\\.|\n(?![ \t]*\n)){1,5000}+)(?:(?<!\s)\$(?!\d)|\$(?![\d$]))"
)
_BRACKETED = re.compile(r"((?:[^\\\n]|\\(?!\\?[()])|\n(?![ \t]*\n)){1,5000}+)\\\\?\)")
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\"'-])(.*?\n)(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_YAML_MACRO = re.compile(r"""^[ \t]+(['"]?)\\{1,2}([a-zA-Z]+)\1: *(['"]?)(.*)\3 *$""", re.MULTILINE)
_INFO = re.compile(r"\s*\{?\s*[.#]?(?:prf:)?(=?[\w]*)[^}]*\}?\s*(.*)")
_OPTIONS = re.compile(r"(?:\n[ \t]*:[\w-]+:[^\n]*)*+")
_PARAGRAPH = re.compile(r"(?:[^\n]|\n(?![ \t]*\n))++")
_WHOLE = re.compile(".+", re.DOTALL)
_LABEL = re.compile(r":(?:label|name): *(\S+)")
_DIRECTIVE_LINE = re.compile(
    r"^[ \t]*(?:derive\s*:[ \t]*|(?=(?:let|assume)\s|(?:begin|end|reset|given|goal|wrong|skip)[ \t]*$))",
    re.MULTILINE,
)
_ADMONITIONS = frozenset(
    "admonition note tip hint important warning caution attention danger error seealso dropdown margin "  # noqa: SIM905
    "sidebar topic toggle card tab aside epigraph div container callout grid assumption property "
    "observation conjecture criterion axiom algorithm".split()
)
# What MathJax or KaTeX define unasked, and the escapes that keep Markdown's emphasis out of a formula.
_USUAL = {**{f"\\{name}": rf"\mathbb{{{name}}}" for name in "RNZ"}, r"\_": "_", r"\*": "*"}
_USUAL |= {f"\\{name}": rf"\operatorname{{{name}}}" for name in ("argmin", "argmax")}


def prepare(collector: Collector) -> None:
    for name, body in _USUAL.items():
        collector.define(name, Macro(body))


def read_markdown(collector: Collector, source: Source) -> None:
    collector.settle_greek(source.text)
    _Scanner(collector, source).run()
    collector.end_paragraph()


class _Scanner:
    def __init__(self, collector: Collector, source: Source) -> None:
        self.collector, self.source, self.text = collector, source, source.text
        self.groups = Groups(self.text)
        self.at = 0
        self.blocks: list[tuple[str, str]] = []  # the fence and the name of each open admonition
        self.margin = 0  # where the text of the current list item starts
        self.absent: set[str] = set()  # what the rest of the text is known not to hold

    def run(self) -> None:
        self.front_matter()
        while match := _NEXT.search(self.text, self.at):
            self.collector.words(self.text[self.at : match.start()], self.source, self.at)
            self.at = match.end()
            getattr(self, match.lastgroup or "markup")(match)
        self.collector.words(self.text[self.at :], self.source, self.at)

    def front_matter(self) -> None:
        if matter := _FRONT_MATTER.match(self.text):
            self.at = matter.end()
            self.collector.macros = take_definitions(matter[1], self.collector.macros)[1]
            for _, name, quote, body in _YAML_MACRO.findall(matter[1]):
                body = body.replace("\\\\", "\\") if quote == '"' else body
                count = max(map(int, re.findall(r"#(\d)", body)), default=0)
                self.collector.define(f"\\{name}", Macro(body, ("",) * count))

    def find(self, closer: str) -> int:
        end = -1 if closer in self.absent else self.text.find(closer, self.at)
        if end < 0:
            self.absent.add(closer)
        return end

    def markup(self, match: re.Match[str]) -> None:
        """Emphasis, links and tags say nothing."""

    def blank(self, match: re.Match[str]) -> None:
        self.collector.end_paragraph()
        if self.text[self.at + 1 : self.at + 2].strip():
            self.margin = 0

    def item(self, match: re.Match[str]) -> None:
        if self.is_code(match):
            return
        self.collector.end_paragraph()
        self.margin = len(match[0].expandtabs(4))

    def indented(self, match: re.Match[str]) -> None:
        if not self.is_code(match):
            self.collector.words(" ", self.source, match.start())

    def is_code(self, match: re.Match[str]) -> bool:
        """Passes over an indented block of code, if one starts here."""
        start = match.start()
        indent = match[0][: len(match[0]) - len(match[0].lstrip())]
        above = self.text[self.text.rfind("\n", 0, max(start - 1, 0)) + 1 : start] if start else ""
        if len(indent.expandtabs(4)) < self.margin + 4 or above.strip() or self.blocks:
            return False
        block = re.compile(rf"(?:(?: {{{self.margin + 4}}}|\t)[^\n]*\n?|[ \t]*\n)*+").match(self.text, start)
        self.at = max(self.at, block.end() if block else 0)
        return True

    def heading(self, match: re.Match[str]) -> None:
        level = len(match["level"]) if match["level"] else 1 if match["rule"][0] == "=" else 2
        title = (match["title"] or match["text"] or "").strip(" #")
        self.collector.add(Boundary("heading", "section", self.source.place(match.start()), level, title))
        self.margin = 0
        if "$$" in title or "<!--" in title:
            self.at = match.start("title" if match["title"] else "text")

    underlined = heading

    def remark(self, match: re.Match[str]) -> None:
        self.collector.comment(self.source, *match.span())

    def comment(self, match: re.Match[str]) -> None:
        end = self.find("-->")
        if end < 0:
            self.collector.warn("this `<!--` is never closed", self.source.place(match.start()))
            return
        start, self.at = self.at, end + 3
        inside = self.text[start:end].rstrip("-")
        start, inside = start + len(inside) - len(inside.lstrip("-")), inside.lstrip("-")
        if not re.search(r"^[ \t]*derive\s*:", inside, re.MULTILINE):
            self.collector.comment(self.source, start, start + len(inside))
            return
        lines = list(_DIRECTIVE_LINE.finditer(inside))
        while "derive" not in lines[0][0]:
            del lines[0]
        for line, stop in zip(lines, [*(line.start() for line in lines[1:]), len(inside)], strict=True):
            words = inside[line.end() : stop]
            if words.strip() or len(lines) == 1:
                self.collector.directive(self.source, start + stop - len(words.lstrip()), start + stop)

    def html(self, match: re.Match[str]) -> None:
        self.at = max(self.at, self.find(f"</{match['tag']}>"))

    def code(self, match: re.Match[str]) -> None:
        closing = re.compile(rf"(?<!`){match[0][:20]}(?!`)|\n[ \t]*\n").search(
            self.text, self.at, self.at + 2000
        )
        if closing and closing[0][0] == "`":
            self.at = closing.end()

    def include(self, match: re.Match[str], name: str = "") -> None:
        path = beside(os.path.dirname(self.source.file), (name or match["file"]).strip("\"' "))
        place = self.source.place(match.start())
        self.collector.include([path], place, lambda source: read_markdown(self.collector, source))

    def role(self, match: re.Match[str]) -> None:
        self.collector.inline(self.source, *match.span("formula"))

    def display(self, match: re.Match[str]) -> None:
        if match[0] == r"\[":
            inside = self.text[self.at : self.at + 200].split(r"\]")[0].split("\n\n")[0]
            if "`" in inside or "](" in inside or not re.search(r"[=\\^_<>]|^\s", inside):
                return  # an escaped bracket
        self.at = read_display(self.collector, self.source, match, tex=False)

    def inline(self, match: re.Match[str]) -> None:
        if found := (_INLINE if match[0] == "$" else _BRACKETED).match(self.text, self.at):
            self.collector.inline(self.source, *found.span(found.lastindex or 1))
            self.at = found.end()
        else:
            self.collector.words(match[0], self.source, match.start())

    def command(self, match: re.Match[str]) -> None:
        if definition := DEFINITION.match(self.text, match.start()):
            self.at, defined = read_definition(self.groups, definition, self.collector.macros)
            for name, macro in defined.items():
                self.collector.define(name, macro)
        elif match[0] == r"\input" and self.text.startswith("{", self.at):
            name, self.at = self.groups.argument(self.at)
            self.include(match, name[:1000] if "." in os.path.basename(name) else name[:1000] + ".tex")
        else:
            self.collector.words(
                match[0] if match[0][1].isalpha() else match[0][1], self.source, match.start()
            )

    def fence(self, match: re.Match[str]) -> None:
        bar, info = match["bar"], match["info"].strip()
        place = self.source.place(match.start("bar"))
        if not info and self.blocks and bar.startswith(self.blocks[-1][0] if bar[0] != ":" else ":"):
            self.collector.add(Boundary("end", self.blocks.pop()[1], place))
            return
        described = _INFO.match(info)
        name, title = (described[1].lower(), described[2]) if described else ("", "")
        is_directive = info.startswith("{")
        if bar[0] == ":" and not info:
            return
        if name not in ("math", "include", "code") and (
            bar[0] == ":" or (is_directive and (name in _ADMONITIONS or name in PARTS))
        ):
            self.blocks.append((bar, PARTS.get(name, name)))
            self.collector.add(Boundary("begin", self.blocks[-1][1], place, 0, title))
            self.options()
            return
        self.collector.end_paragraph()
        self.block(match, name, title)

    def options(self) -> str:
        options = _OPTIONS.match(self.text, self.at)
        self.at = options.end() if options else self.at
        return options[0] if options else ""

    def block(self, match: re.Match[str], name: str, title: str) -> None:
        """A fenced block whose content is not Markdown."""
        bar = match["bar"]
        labels = tuple(_LABEL.findall(self.options()))
        closing = re.compile(rf"^[ \t>]*+{bar[0]}{{{len(bar)},}}+[ \t]*$", re.MULTILINE).search(
            self.text, self.at
        )
        start, end = self.at, closing.start() if closing else len(self.text)
        self.at = closing.end() if closing else end
        if closing is None:
            cause = "this fence is never closed, so the rest is taken as code"
            self.collector.warn(cause, self.source.place(match.start("bar")))
        elif name == "math":
            body = self.text[start:end]
            if ">" in match["indent"]:
                body = re.sub(r"\n[ \t>]*", lambda marks: marks[0].replace(">", " "), body)
            if title:
                self.collector.display(self.source, start - len(title), title, labels)
            for piece in (_WHOLE if r"\begin" in body else _PARAGRAPH).finditer(body):
                self.collector.display(self.source, start + piece.start(), piece[0], labels)
        elif name == "include" and title:
            self.include(match, title)
        elif name in ("=latex", "=tex"):
            self.at = start
            self.blocks.append((bar, "latex"))
            self.collector.add(Boundary("begin", "latex", self.source.place(match.start())))
