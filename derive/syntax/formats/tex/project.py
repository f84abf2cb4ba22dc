"""What the files of one LaTeX document share, and where TeX looks for them."""

from __future__ import annotations

import os
import re

from derive.syntax import limits
from derive.syntax.formats.access import beside
from derive.syntax.formats.collector import Collector
from derive.syntax.macros.conditions import Conditions
from derive.syntax.macros.expansion import expanded_path
from derive.syntax.macros.table import Macro
from derive.syntax.source import Source

# As much of the classes and packages as bears on what is printed, in their own language.
PACKAGES = {
    "exam": r"""
        \newif\ifprintanswers \def\printanswers{\printanswerstrue} \def\noprintanswers{\printanswersfalse}
        \DeclareOption{answers}{\printanswers} \ProcessOptions
        \def\@answer#1{\newenvironment{solution#1}[1][]{\ifprintanswers\else\comment\fi}{}}
        \@answer{} \@answer{orbox} \@answer{orlines} \@answer{ordottedlines} \@answer{orgrid}
    """,
    "beamer": r"""
        \newcommand\note[2][]{} \DeclareOption{notes}{\let\note\relax} \ProcessOptions
        \def\setbeameroption#1{\ifstrequal{#1}{hide notes}{}{\let\note\relax}}
    """,
}


def _derivative(mark: str) -> Macro:
    r"""The forms `{x}`, `{f}{x}` and `{f}{x}{y}` of `\dv` and `\pdv`, the first two also after `[n]`."""
    mixed = Macro(rf"\frac{{{mark}^2 #1}}{{{mark} #2 {mark} #3}}")
    applied = Macro(rf"\frac{{{mark} #1}}{{{mark} #2}}", with_group=mixed)
    higher_applied = Macro(rf"\frac{{{mark}^{{#1}} #2}}{{{mark} #3^{{#1}}}}")
    higher = Macro(rf"\frac{{{mark}^{{#1}}}}{{{mark} #2^{{#1}}}}", ("", ""), "", with_group=higher_applied)
    return Macro(rf"\frac{{{mark}}}{{{mark} #1}}", ("",), with_option=higher, with_group=applied)


PHYSICS = {
    r"\norm": Macro(r"\left\| #1 \right\|", ("",), starred=True),
    r"\abs": Macro(r"\left| #1 \right|", ("",), starred=True),
    r"\vb": Macro(r"\mathbf{#1}", ("",), starred=True),
    r"\pqty": Macro(r"\left( #1 \right)", ("",), starred=True),
    r"\bqty": Macro(r"\left[ #1 \right]", ("",), starred=True),
    r"\qty": Macro(""),
    r"\dd": Macro(r"\mathrm{d}"),
    r"\grad": Macro(r"\nabla"),
    r"\dv": _derivative(r"\mathrm{d}"),
    r"\pdv": _derivative(r"\partial"),
    **{f"\\{name}": Macro(rf"\operatorname{{{name}}}") for name in ("tr", "Tr", "rank", "erf")},
}


class Project:
    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.imported = ""  # the folder of the innermost \import or \subfile
        self.in_preamble = self.has_begun = self.has_ended = False
        self.has_body = False  # a file that is being read has a \begin{document}
        self.in_environment_code = False  # the headings in it are the environment's own
        self.comments: list[str] = []  # for each comment that such code has begun, the doubt about that
        self.is_global = False  # a \global waits for its definition
        self.theorems: dict[str, str] = {}
        self.class_options: list[str] = []
        self.chosen_texts: list[str] = []  # the options of the package `optional`
        self.only: list[str] | None = None  # of \includeonly
        self.own_names: set[str] = set()  # that the files define, if only in a comment
        self.hooks: dict[str, list[tuple[Source, str]]] = {}  # the code of \AtBeginDocument, with its doubt
        self.calls: list[str] = []  # the macros being expanded
        self.endless: set[str] = set()  # those that have passed the limit, and no longer call themselves
        self.runaways: set[str] = set()
        self.depth = 0  # of branches and calls inside one another
        self.budget = limits.TEXT_EXPANSION

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.collector.macros, self.own_names)

    def includes(self, name: str) -> bool:
        return self.only is None or name.removesuffix(".tex") in (n.removesuffix(".tex") for n in self.only)

    def file_name(self, written: str) -> str:
        written = written.strip().strip('"')[:1000]
        if r"\jobname" in written:
            job = os.path.splitext(os.path.basename(self.collector.root))[0]
            written = re.sub(r"\\jobname\b *", lambda _: job, written)
        return expanded_path(written, self.collector.macros)

    def candidates(self, name: str, suffix: str, asker: str) -> list[str]:
        """The paths at which the file `asker` may find `name`, in TeX's order."""
        root = self.collector.folder
        search = self.collector.macros.get(r"\input@path")
        listed = re.findall(r"\{([^{}]*)\}", search.body)[:100] if search else []
        folders = [self.imported] if self.imported else []
        folders += [root, *(beside(root, self.file_name(entry)) for entry in listed), os.path.dirname(asker)]
        names = [name] if name.lower().endswith(suffix) else [name + suffix]
        if suffix == ".tex" and not name.lower().endswith(suffix):
            if os.path.isfile(beside(root, name + ".TEX")):
                names.append(name + ".TEX")
            names.append(name)
        paths = dict.fromkeys(beside(folder, name) for folder in folders for name in names)
        return sorted(paths, key=os.path.isdir)
