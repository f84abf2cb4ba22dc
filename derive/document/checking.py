"""Checks one file: follows its directives, decides its steps, and reports them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, cast

from derive import syntax
from derive.document.declared import DeclaredSteps
from derive.document.focus import focus_on
from derive.document.ignoring import ignored_sites
from derive.document.steps import Display, LazyNotices, Report, Step, step_of
from derive.elaborate import directives
from derive.elaborate.conventions import Conventions
from derive.elaborate.expressions.expr import Letter, NotationError
from derive.elaborate.expressions.nodes import Lexicon
from derive.elaborate.places import Mark, Notice
from derive.elaborate.premises import differentiated, lead_in, lead_out, redefined, renamed_constants
from derive.elaborate.scope import Scope
from derive.elaborate.sites import Declared, Site, Sites, all_nodes, condition_sites, extent
from derive.elaborate.spoiled import spoil
from derive.terms import Place
from derive.verify import Cause, Memory, internal_error, unknown

if TYPE_CHECKING:
    from derive.document.inferred import Reasoner


def check_file(
    path: str | os.PathLike[str],
    memory: Memory | None = None,
    preamble: syntax.Preamble = syntax.NO_PREAMBLE,
    lines: range | None = None,
) -> Report:
    """The report on a file. A fault in the file is not raised, but goes into `Report.errors`.

    With `lines` it is a preview: the steps of their sections alone, with nothing inferred from the others.
    """
    file = os.fspath(path)
    try:
        document = syntax.read_document(file, preamble)
    except syntax.ReadError as error:
        return Report.failed(file, str(error))
    walk = _Walk(document, memory or Memory())
    return (
        walk.report(syntax.unsaved_texts(document.files), preamble) if lines is None else walk.preview(lines)
    )


def check_text(text: str, path: str = "document.tex", memory: Memory | None = None) -> Report:
    """The report on `text`, as if it were saved at `path`."""
    return _Walk(syntax.read_text(text, path), memory or Memory()).report({path: text}, syntax.NO_PREAMBLE)


def _place(place: syntax.Location) -> Place:
    return Place(*place[:3])


class _Walk:
    def __init__(self, document: syntax.Document, memory: Memory) -> None:
        self.document, self.memory = document, memory
        self.errors: list[Notice] = []
        self.warnings: list[Notice] = []
        self.displays: list[Display] = []
        self.sites: dict[int, list[Site]] = {}  # by the position of their display among the items
        self.inline: dict[syntax.Formula, Declared | None] = {}
        self.conditions: list[Site] = []
        self.unread: list[Step] = []
        self.ignores: list[Place] = []
        self.chains = Sites()
        self.lexicon = cache(lambda: Lexicon(self._nodes()))
        self.mark: tuple[Mark, Place] | None = None
        self.is_tentative = False  # whether `infer` stands before the next display
        self.given_steps: dict[int, Place] = {}  # of the next display, counting from 1
        self.conventions, self.lead_in = Conventions(), ""
        self.differentiated: tuple[str, ...] = ()
        self._reset()

    def _reset(self) -> None:
        self.scope = Scope()
        self.steps = DeclaredSteps(self.scope, self.memory, self.conventions, self.errors)
        self.goals: list[list[tuple[list[Site], dict[str, Letter]]]] = [[]]
        self.begun: list[Place] = []

    def _nodes(self) -> Iterator[syntax.Node]:
        for item in (*self.document.context, *self.document.items):
            if isinstance(item, syntax.DisplayMath):
                yield from all_nodes(item.formula)
            elif isinstance(item, syntax.Directive):
                try:
                    yield from directives.parse(item.formula).nodes()
                except NotationError:
                    continue

    def _follow_root(self) -> None:
        """Takes on what a chapter's root has declared, and reports none of the root's steps."""
        for item in self.document.context:
            if isinstance(item, syntax.DisplayMath):
                self._display(item.formula)
            else:
                self._directive(item)
        self.displays, self.conditions, self.unread, self.chains = [], [], [], Sites()
        self.ignores = []

    def _follow(self) -> None:
        """Decides the steps that the directives alone can."""
        self._follow_root()
        begun_by_root = list(self.begun)
        for position, item in enumerate(self.document.items):
            if isinstance(item, syntax.DisplayMath):
                self.sites[position] = self._display(item.formula)
                self._note_definitions(item.formula)
            elif isinstance(item, syntax.Directive):
                self._directive(item)
            elif isinstance(item, syntax.Prose):
                self.lead_in, self.differentiated = lead_in(item), differentiated(item)
                for site in self.sites.get(position - 1, ()):
                    site.lead_out = lead_out(item)
                relations = (formula for formula in item.formulas if any(c.signs for c in formula.chains))
                self.inline.update((formula, self.steps.snapshot(formula)) for formula in relations)
                self.steps.renamed.update(node.text for node, _ in renamed_constants(item))
                self._note_definitions(*item.formulas)
            elif isinstance(item, syntax.Boundary) and item.kind == "heading":
                self.steps.begin_section()
            elif isinstance(item, syntax.Problem):
                self.warnings.append(Notice(item.message, _place(item.place), item.severity == "missing"))
        unended = (place for place in self.begun if place not in begun_by_root)
        self.warnings += (Notice("this `begin` has no `end`", place) for place in unended)
        self._drop_mark()
        self._give_steps(())
        self._close(0)

    def _note_definitions(self, *formulas: syntax.Formula) -> None:
        if self.scope.is_empty:
            self.steps.renamed.update(name for formula in formulas for name in redefined(formula))

    def _infer(self, positions: Sequence[int] | None = None) -> Reasoner | None:
        """Decides the other steps, if there are any, from the items at these positions or from all."""
        positions = range(len(self.document.items)) if positions is None else positions
        displays = {new: self.sites[old] for new, old in enumerate(positions) if old in self.sites}
        sites = [site for display in displays.values() for site in display]
        for site in sites:
            if site.is_left_to_inference:
                site.outcome, site.is_provisional = None, False
        if not any(site.outcome is None or site.is_provisional for site in sites):
            return None
        from derive.document.inferred import check_inferred

        items = [self.document.items[position] for position in positions]
        return check_inferred(items, displays, self.inline, self.memory, self.warnings)

    def _suggestions(
        self, reasoner: Reasoner, unsaved: Mapping[str, str], preamble: syntax.Preamble, *, tried: bool
    ) -> Sequence[Notice]:
        from derive.document.suggest.pasting import Paster
        from derive.document.suggest.preambles import inferred_displays
        from derive.document.suggest.suggestions import CheckedDocument, Suggester

        def check(document: syntax.Document, infers: bool) -> CheckedDocument:
            walk = _Walk(document, self.memory)
            walk._follow()
            if infers:
                walk._infer()
            return CheckedDocument(list(walk.sites.values()), walk.errors)

        displays = inferred_displays(reasoner.sections(), reasoner.reader.opaque)
        if not any(display.following for display in displays):
            return ()
        before = CheckedDocument(list(self.sites.values()), self.errors)
        paster = Paster(self.document, unsaved, preamble)
        suggester = Suggester(paster, before, displays, reasoner.reader.opaque, check)
        return suggester.suggestions() if tried else suggester.draft()

    def report(self, unsaved: Mapping[str, str], preamble: syntax.Preamble) -> Report:
        """The arguments are what it takes to read the document again."""
        self.memory.start(self.document.path)
        self._follow()
        reasoner = self._infer()
        sites = [site for display in self.sites.values() for site in display]
        steps = [*self._steps([*sites, *self.conditions]), *self.unread]
        steps.sort(key=lambda step: step.display)
        inline: Counter[str] = Counter()
        for formula in (*self.inline, *self.document.asides):
            signs = (sign for chain in formula.chains for sign in chain.signs)
            inline[formula.place().file] += sum(sign.op != "in" for sign in signs)
        suggest = partial(self._suggestions, reasoner, unsaved, preamble) if reasoner else None
        return Report(
            self.document.path,
            tuple(steps),
            tuple(self.displays),
            tuple(self.warnings),
            tuple(self.errors),
            tuple(inline.items()),
            LazyNotices(partial(suggest, tried=True)) if suggest else (),
            self.document.files,
            LazyNotices(partial(suggest, tried=False)) if suggest else (),
            tuple(self.ignores),
        )

    def preview(self, lines: range) -> Report:
        self.memory.resume(self.document.path)
        self._follow()
        focus = focus_on(self.document, lines)
        self._infer(focus.with_context)
        sites = [site for position in focus.inside for site in self.sites.get(position, ())]
        return Report(self.document.path, tuple(self._steps(sites)), tuple(self.displays))

    def _steps(self, sites: Sequence[Site]) -> list[Step]:
        ordered = sorted(sites, key=lambda site: (site.display, site.sign.start))
        ignored = ignored_sites(self.ignores, ordered)
        return [step_of(site, ignored.get(id(site))) for site in ordered]

    def _display(self, formula: syntax.Formula) -> list[Site]:
        sites = self.chains.of(formula, len(self.displays))
        sentence, self.lead_in = self.lead_in, ""
        is_tentative, self.is_tentative = self.is_tentative, False
        self._give_steps(sites)
        self.conditions += condition_sites(formula, len(self.displays))
        place, whole = formula.place(), extent(formula, 0, len(formula.text))
        undefined = tuple((name, _place(formula.place(at))) for name, at in formula.undefined)
        latex = self.memory.recall(("latex", formula.key), formula.expanded)
        self.displays.append(Display(place.file, whole, formula.text, latex, place.cell, undefined))
        if not sites:
            self._count_if_unread(formula)
            self._drop_mark()
            return sites
        mark = self.mark[0] if self.mark else ""
        self.mark = None
        for site in sites:
            site.differentiated = self.differentiated if sentence else ()
            site.mark, site.lead_in, site.is_tentative = mark, sentence, is_tentative
            if mark == "skip":
                site.outcome = unknown(Cause.SKIPPED, "skipped")
        if mark == "goal":
            declared = self.steps.snapshot(formula)
            self.goals[-1].append((sites, declared.names if declared else {}))
        elif mark != "skip":
            self.steps.check(sites)
        return sites

    def _give_steps(self, sites: Sequence[Site]) -> None:
        for number, place in self.given_steps.items():
            if 1 <= number <= len(sites):
                sites[number - 1].is_given = True
            else:
                self.errors.append(Notice(f"the next display has no step {number}", place))
        self.given_steps = {}

    def _count_if_unread(self, formula: syntax.Formula) -> None:
        """A display that could not be read may hide its sign, as in a macro that is not defined."""
        error = next((side for side in all_nodes(formula) if side.kind == "error"), None)
        if error is not None:
            file, line, column, cell = formula.place(error.start)
            mark: Mark = "skip" if self.mark and self.mark[0] == "skip" else ""
            source, display = formula.text[error.start : error.end], len(self.displays) - 1
            self.unread.append(
                Step(
                    file,
                    line,
                    column,
                    source,
                    unknown(Cause.UNREADABLE, error.text),
                    display=display,
                    cell=cell,
                    mark=mark,
                )
            )

    def _drop_mark(self) -> None:
        if self.mark is not None and self.mark[0] != "skip":
            self.errors.append(
                Notice(f"`{self.mark[0]}` has no relation in a display after it", self.mark[1])
            )
        self.mark = None

    def _close(self, depth: int) -> None:
        """Goals are checked at the end of their scope."""
        while len(self.goals) > depth:
            for sites, names in self.goals.pop():
                self.steps.check(sites, names)
            if self.scope.depth:
                self.scope.end()

    def _directive(self, directive: syntax.Directive) -> None:
        formula = directive.formula
        place = _place(formula.place(len(formula.text) - len(formula.text.lstrip())))
        needed = f"it may need the directive on line {place.line}"
        try:
            parsed = directives.parse(formula)
            if not directive.is_doubtful or parsed.word in ("begin", "end", "skip", "ignore"):
                self._obey(parsed, place)
            elif parsed.word in ("let", "assume"):
                spoil(self.scope, formula, f"{needed}, which may not be in force")
        except Exception as error:
            message = str(error) if isinstance(error, NotationError) else internal_error(error).message
            message = "the directive is nested too deeply" if isinstance(error, RecursionError) else message
            self.errors.append(Notice(message, place))
            spoil(self.scope, formula, f"{needed}, which could not be read")

    def _obey(self, parsed: directives.Parsed, place: Place) -> None:
        match parsed.word:
            case "let" | "assume":
                directives.apply(parsed, self.scope, self.lexicon, self.conventions)
            case "begin":
                self.scope.begin()
                self.goals.append([])
                self.begun.append(place)
            case "end" if not self.begun:
                raise NotationError("this `end` has no `begin`")
            case "end":
                self.begun.pop()
                self._close(len(self.goals) - 1)
            case "reset":
                begun = self.begun
                self._close(0)
                self._reset()
                for opened in begun:
                    self._obey(parsed._replace(word="begin"), opened)
            case "given" if parsed.steps:
                self.given_steps.update(dict.fromkeys(parsed.steps, place))
            case "ignore":
                self.ignores.append(place)
            case "infer":
                self.is_tentative = True
            case word:
                self._drop_mark()
                self.mark = cast(Mark, word), place
