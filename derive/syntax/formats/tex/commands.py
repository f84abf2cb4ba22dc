"""What each command does in the text of a LaTeX document."""

from __future__ import annotations

import re
from functools import partial

from derive.syntax.formats.collector import PARTS
from derive.syntax.formats.tex import calls, displays
from derive.syntax.formats.tex.inputs import INPUTS, PACKAGE_LOADERS
from derive.syntax.formats.tex.scanner import TexScanner
from derive.syntax.macros.arguments import line_end
from derive.syntax.macros.conditionals import CONDITIONAL, undecided
from derive.syntax.macros.definitions import DEFINITION, read_definition
from derive.syntax.macros.table import Macro
from derive.syntax.source import Spliced

_VERB = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]{0,500}\}|([^a-zA-Z\s])[^\n]{0,500}?\1)")
_HEADINGS = {
    name: level for level, name in enumerate(("part", "chapter", "section", "subsection", "subsubsection"))
}
_SILENT = re.compile(r"label|\w*ref|cite\w*|index|includegraphics|[vh]space|(?:text)?color")
# A definition in the braces after one of these ends with them.
_GROUPING = re.compile(
    r"text\w+|emph|\w*box|footnote|caption|underline|par(agraph)?|noindent|centering|\w+skip|new(line|page)"
    r"|maketitle|relax|q?quad|make(atletter|atother)|tiny|\w+size|small|[lL]arge|alert|frametitle"
)
_AFTER_GLOBAL = re.compile(r"(?:\s|\\long\b|\\expandafter\b)*+(\\[a-zA-Z@]+)")
_SPELLED = re.compile(r"\s*([^{}%\n]{1,200}?)\\endcsname")
_LOOP = re.compile(r"\s*((?:\\[a-zA-Z]+[\s/]*+){1,9}?)(?:\[[^\]]{0,200}\]\s*)?in\b")


def command(scanner: TexScanner, match: re.Match[str]) -> None:
    name, macro = calls.meaning(match[0], scanner.collector.macros)
    if DEFINITION.fullmatch(match[0]) and (definition := DEFINITION.match(scanner.text, match.start())):
        _define(scanner, definition)
    elif CONDITIONAL.match("\\" + name) and _conditional(scanner, match, name):
        pass
    elif name in INPUTS:
        scanner.at = scanner.inputs.read(match, name)
    elif name in PACKAGE_LOADERS:
        scanner.at = scanner.inputs.load_packages(match, name)
    elif name in _HEADINGS:
        scanner.boundary("heading", "section", match, _HEADINGS[name], scanner.argument())
    elif name in ("item", "exercise", "problem", "question"):
        scanner.overlay()
        if not macro or name == "item":
            scanner.at = scanner.groups.option(scanner.at)[1]
        scanner.boundary("begin", PARTS.get(name, name), match, 1)
        if macro and name != "item":
            _call(scanner, match, macro)
    elif name in ("verb", "lstinline", "mintinline", "Verb", "url", "href"):
        for _ in range(2 if name == "mintinline" else 1):
            if verb := _VERB.match(scanner.text, scanner.at):
                scanner.at = verb.end()
    elif _SILENT.fullmatch(name) and not (macro and "#" in macro.body and "$" in macro.body):
        scanner.argument()
        if not scanner.project.in_preamble:
            scanner.collector.aside(scanner.source, match.end(), scanner.at)
    elif macro:
        _call(scanner, match, macro)
    else:
        _builtin(scanner, match, name)


def _builtin(scanner: TexScanner, match: re.Match[str], name: str) -> None:
    project = scanner.project
    if name == "newtheorem":
        short, title = scanner.argument().lower(), scanner.argument().lower()
        project.theorems[short] = PARTS.get(title, title)
    elif name == "endinput":
        scanner.end_file(line_end(scanner.text, scanner.at))
    elif name in ("par", "paragraph"):
        scanner.collector.end_paragraph()
    elif name in ("begingroup", "bgroup"):
        scanner.scopes.open("group")
    elif name in ("endgroup", "egroup"):
        scanner.scopes.close("group")
    elif name == "global":
        following = _AFTER_GLOBAL.match(scanner.text, scanner.at)
        command = following[1] if following else ""
        project.is_global = bool(scanner.collector.macros.get(command) or DEFINITION.fullmatch(command))
    elif name == "csname" and (spelled := _SPELLED.match(scanner.text, scanner.at)):
        scanner.at = spelled.end()
        command = "\\" + (project.conditions.plain(spelled[1]) or "")
        if macro := scanner.collector.macros.get(command):
            _call(scanner, match, macro)
    elif name == "foreach" and (head := _LOOP.match(scanner.text, scanner.at)):
        _loop(scanner, match, head)
    elif name == "includeonly":
        project.only = scanner.inputs.names(scanner.argument())
    elif name == "comment" and project.in_environment_code:
        project.comments.append(scanner.collector.doubt)
    elif name == "ensuremath" and not project.in_preamble:
        span, scanner.at = scanner.groups.span(scanner.at)
        scanner.collector.inline(scanner.source, *span)
    elif name in ("phantom", "hphantom", "vphantom", "@gobble"):
        scanner.argument()
    elif name in ("only", "uncover", "visible", "mode"):
        is_shown = scanner.overlay()
        for span in scanner.groups.in_a_row(scanner.at, 1):
            scanner.choose([span] if is_shown else [], "")
            scanner.at = span[1] + 1
    elif name == "opt" and project.chosen_texts:
        is_shown = not set(project.chosen_texts).isdisjoint(scanner.inputs.names(scanner.argument()))
        span, end = scanner.groups.span(scanner.at)
        scanner.choose([span] if is_shown else [], "")
        scanner.at = end
    elif name in ("AtBeginDocument", "AtEndDocument") and (project.in_preamble or "End" in name):
        span, scanner.at = scanner.groups.span(scanner.at)
        code = Spliced(scanner.source.file, [scanner.source.piece(*span)])
        project.hooks.setdefault(name, []).append((code, scanner.collector.doubt))
    elif name == "DeclareOption" and not scanner.text.startswith("*", scanner.at):
        option = scanner.argument()
        scanner.declared_options[option], scanner.at = scanner.groups.span(scanner.at)
    elif name == "ProcessOptions":
        _run_options(scanner, [*project.class_options, *(scanner.options or [])])
    elif name == "ExecuteOptions":
        _run_options(scanner, scanner.inputs.names(scanner.argument()))
    elif not _GROUPING.fullmatch(name):
        scanner.argument_at = scanner.at


def _loop(scanner: TexScanner, match: re.Match[str], head: re.Match[str]) -> None:
    items, at = scanner.groups.argument(head.end())
    body, scanner.at = scanner.groups.span(at)
    variables = head[1].replace("/", " ").split()
    values = calls.loop_values(items) if len(variables) == 1 else None
    unknown = Macro("", doubt="derive does not follow its loop")
    meanings = [unknown] if values is None else [Macro(value) for value in values]
    for macro in meanings:
        scanner.scopes.open("loop")
        for variable in variables:
            scanner.scopes.define(variable, macro)
        scanner.expand(match, [scanner.source.piece(*body)])
        scanner.scopes.close("loop")
        if scanner.project.budget < 0:
            break


def _run_options(scanner: TexScanner, given: list[str]) -> None:
    """Runs the code that a package or a class has declared for these options."""
    resume = scanner.at
    for name, span in list(scanner.declared_options.items()):
        if name in given:
            scanner.choose([span], "")
    scanner.at = resume


def _define(scanner: TexScanner, command: re.Match[str]) -> None:
    scanner.at, defined, is_global = read_definition(scanner.groups, command, scanner.collector.macros)
    for name, macro in defined.items():
        scanner.scopes.define(name, macro, is_global or scanner.project.is_global)
    scanner.project.is_global = False


def _conditional(scanner: TexScanner, command: re.Match[str], name: str) -> bool:
    """Reads the branch that TeX takes. Returns whether this is a conditional at all."""
    if name == "IfFileExists":
        branches, end = scanner.inputs.if_exists(command.end())
    elif found := scanner.conditionals.read(command, name, scanner.project.conditions):
        (branches, end), whole = found
        branches = [span for span in whole.branches if scanner.inputs.names_chapter(span)][:1] or branches
    else:
        return False
    if end is None and branches[0][0] < branches[0][1] == len(scanner.text):
        scanner.at = branches[0][0]
        return True
    scanner.choose(branches, undecided(command[0]))
    if end is None and branches[0][0] == len(scanner.text) and scanner.file is scanner:
        cause = r"this conditional has no \fi, so the rest is not read"
        scanner.collector.miss(cause, scanner.source.place(command.start()))
    scanner.at = max(scanner.at, end or len(scanner.text))
    return True


def _call(scanner: TexScanner, match: re.Match[str], macro: Macro) -> None:
    effect = calls.effect(macro, scanner.collector.macros)
    if macro.body.lstrip().startswith(r"\ensuremath") and not scanner.project.in_preamble:
        scanner.at = calls.expansion(macro, scanner.source, scanner.groups, match.span())[1]
        scanner.collector.inline(scanner.source, match.start(), scanner.at)
    elif not effect.acts:
        scanner.argument_at = scanner.at if macro.parameters else -1
    else:
        pieces, scanner.at = calls.expansion(macro, scanner.source, scanner.groups, match.span())
        opens = effect.opens and not scanner.project.in_preamble
        run = partial(displays.finish_display if opens else TexScanner.expand, scanner, match, pieces)
        scanner.collector.perhaps(run, macro.doubt)
