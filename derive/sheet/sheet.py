"""Sheets and their exercises."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from derive.sheet.content.chains import Chain
from derive.sheet.content.draft import Draft
from derive.sheet.content.labels import Labels
from derive.sheet.content.notation import Notation, TexPreamble
from derive.sheet.content.prose import Text, compose
from derive.sheet.content.statements import Premise
from derive.sheet.errors import SheetError, authors_code, here, place_of
from derive.sheet.page.tex import exercise_fragment
from derive.sheet.verify.checks import ExerciseReport, check_exercise
from derive.terms import Hypothesis

Writer = Callable[..., object]


class Exercise:
    """A function that writes on a `Draft`. It is run when first needed, and verified only on request.

    Its variables become attributes: if it says `spectral = ex.assume(...)`, that is `exercise.spectral`.
    Its parameters after the first take the variables of those names in the exercise that it continues.
    """

    def __init__(
        self, write: Writer, title: str, *, continues: Exercise | None = None, appendix: bool = False
    ) -> None:
        self._write, self.title, self.continues, self.appendix = write, title, continues, appendix
        self.name = write.__name__
        self.place = place_of(write.__code__.co_filename, write.__code__.co_firstlineno)
        self.__doc__ = write.__doc__ or title
        self.notation = Notation()

    @cached_property
    def _run(self) -> tuple[Draft, dict[str, Any]]:
        draft = Draft(self.continues.draft if self.continues else None, self.notation)
        inherited = self.continues._run[1] if self.continues else {}
        with authors_code(self.place):
            returned = self._write(draft, **self._arguments(inherited))
            draft.close()
        frame = next((frame for frame in draft.frames if frame.f_code is self._write.__code__), None)
        variables = {**inherited, **(frame.f_locals if frame else {})}
        draft.frames.clear()
        return draft, variables | ({"result": returned} if isinstance(returned, Chain) else {})

    def _arguments(self, inherited: Mapping[str, Any]) -> dict[str, Any]:
        _, *others = inspect.signature(self._write).parameters.values()
        named = (p for p in others if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
        names = [parameter.name for parameter in named if parameter.default is parameter.empty]
        if missing := [name for name in names if name not in inherited]:
            raise SheetError(
                f"{self.name} takes `{missing[0]}`, but continues no exercise with that variable"
            )
        return {name: inherited[name] for name in names}

    @property
    def draft(self) -> Draft:
        return self._run[0]

    @property
    def inherited(self) -> tuple[Premise, ...]:
        return tuple(self.continues.draft.premises) if self.continues else ()

    @property
    def symbols(self) -> dict[str, Any]:
        """Its symbols, families and expressions, by the names that its function gave them."""
        others = (Draft, Premise, Chain, Exercise, int, str, list, tuple, dict)
        return {name: value for name, value in self._run[1].items() if not isinstance(value, others)}

    @property
    def hypotheses(self) -> dict[str, Premise]:
        return {name: value for name, value in self._run[1].items() if isinstance(value, Premise)}

    @property
    def results(self) -> dict[str, Chain]:
        return {name: value for name, value in self._run[1].items() if isinstance(value, Chain)}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._run[1]:
            raise AttributeError(f"the exercise {self.name} has no `{name}`")
        return self._run[1][name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.symbols, *self.hypotheses, *self.results})

    def __repr__(self) -> str:
        named = (("symbols", self.symbols), ("hypotheses", self.hypotheses), ("results", self.results))
        return "\n  ".join([self.title, *(f"{kind}: {', '.join(names)}" for kind, names in named if names)])

    def verify(self) -> ExerciseReport:
        """Checks every step, simulation and listing."""
        return check_exercise(self)

    def _hypotheses_(self) -> tuple[Hypothesis, ...]:
        return self.draft._hypotheses_()

    def _fragment_(self) -> str:
        return exercise_fragment(self)


def exercise(
    title: str, *, continues: Exercise | None = None, appendix: bool = False
) -> Callable[[Writer], Exercise]:
    """Makes a function into an exercise, for a `Sheet` to list.

    One that `continues` another has its number, its symbols and its hypotheses. An `appendix` comes last,
    and is left out of the question paper; one of errata goes to the author's companion.
    """
    if not isinstance(title, str):
        raise SheetError('an exercise needs a title: `@sheet.exercise("...")`', here())
    return lambda write: Exercise(write, title, continues=continues, appendix=appendix)


class Sheet:
    """A document of exercises. `derive build` writes the handout `name`.* and the companion `name`-checks.*.

    `preamble` has the author's packages and macros, `labels` their words for derive's own, and `template` is
    a Jinja file for the handout's .tex. Files are looked for beside the sheet's own.
    """

    def __init__(
        self,
        name: str,
        title: str = "",
        exercises: Iterable[Exercise] = (),
        *,
        preface: str = "",
        author: str = "",
        course: str = "",
        date: object = "",
        preamble: str = "",
        labels: Mapping[str, str] | None = None,
        language: str = "en",
        transpose: str = "T",
        template: Path | str | None = None,
    ) -> None:
        self.place = here()
        if not re.fullmatch(r"\w[\w .-]{0,99}", name):
            raise SheetError(f"{name!r} cannot name a file: use letters, digits, `-` and `_`", self.place)
        self.name, self.title, self.language = name, title or name, language
        self.author, self.course, self.preface = author, course, preface
        self.date = date if isinstance(date, str) else str(date)
        self.folder = Path(self.place.file).resolve().parent
        self.template = None if template is None else self._beside(Path(template))
        self.exercises: list[Exercise] = []
        with authors_code(self.place):
            _ = self.heading
            self.preamble = TexPreamble(preamble, self.folder)
            self.labels = Labels(labels or {})
            self.transpose = self.preamble.transpose(transpose)
        for each in exercises:
            self._add(each)

    @property
    def heading(self) -> dict[str, Text]:
        return {
            field: compose(getattr(self, field)) for field in ("title", "author", "course", "date", "preface")
        }

    def exercise(
        self, title: str, *, continues: Exercise | None = None, appendix: bool = False
    ) -> Callable[[Writer], Exercise]:
        """Makes a function into the next exercise of this sheet."""
        make = exercise(title, continues=continues, appendix=appendix)
        return lambda write: self._add(make(write))

    def settle(self) -> None:
        """Runs the exercises, numbers their errata, and gives them all one sign for the transpose."""
        has_t = any("T" in each.draft.notation.names for each in self.exercises)
        errata = count(1)
        for each in self.exercises:
            each.draft.number_errata(errata)
            each.notation.transpose = self.transpose
            if has_t:
                each.notation.names.add("T")

    def _add(self, exercise: Exercise) -> Exercise:
        if self.preamble.text:
            exercise.notation.preamble = self.preamble
        exercise.notation.transpose, exercise.notation.language = self.transpose, self.language
        self.exercises.append(exercise)
        return exercise

    def _beside(self, path: Path) -> Path:
        found = next((file for file in (self.folder / path, path.resolve()) if file.is_file()), None)
        if found is None:
            raise SheetError(f"there is no template {path}", self.place)
        return found

    def __repr__(self) -> str:
        return "\n  ".join([self.title, *(f"{each.name}: {each.title}" for each in self.exercises)])
