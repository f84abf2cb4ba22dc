"""What is read is what TeX, Pandoc, knitr or MyST prints.

In these documents `@3` is the display 7 = 3 and `¶` a line break. Each test gives the right sides that are
read, in order, with `?` for one that derive cannot be sure of.
"""

import re

import pytest

from derive.syntax import DisplayMath, Problem, read_document, spell


@pytest.fixture
def read(tmp_path):
    def right_sides(name, text, others=()):
        for path, written in {**dict(others), name: text}.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(re.sub(r"@(\d+)", r"$$7=\1$$", written).replace("¶", "\n"))
        found = []
        for item in read_document(tmp_path / name).items:
            if isinstance(item, DisplayMath):
                found += [spell(chain.sides[-1]) for chain in item.formula.chains]
            elif isinstance(item, Problem):
                found.append(item.severity)
        return " ".join(found)

    return right_sides


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newif\ifa \ifa @1 \else @2 \fi \atrue \ifa{\bf So} @3 \else @4 \fi \unless\ifa @5 \fi", "2 3"),
        (r"\newif\ifa \def\set#1{\csname a#1\endcsname} \set{true} \ifa @1 \fi", "1"),
        (r"\def\x{1} {\global\advance\count0 by 1 \def\x{2}} \[7=\x\]", "1"),
        (r"\newif\ifa {\atrue} \ifa @1 \fi {\global\atrue} \ifa @2 \fi", "2"),
        (r"\newboolean{s} \setboolean{s}{true} \ifthenelse{\not\boolean{s}}{@1}{@2} \ifs @3 \fi", "2 3"),
        (r"\def\w{x} \ifthenelse{\equal{\w}{x}}{@1}{@2} \ifthenelse{2>3}{@3}{@4}", "1 4"),
        (r"\usepackage[long]{optional} \opt{short}{@1} \opt{short, long}{@2} @3", "2 3"),
        (r"\newbool{b} \ifbool{b}{@1}{@2} \booltrue{b} \notbool{b}{@3}{@4}", "2 4"),
        (r"\newtoggle{t} \begin{center} \toggletrue{t} \end{center} \iftoggle{t}{@1}{@2}", "2"),
        (
            r"\def\n{1} \ifnum\n=2 @1 \fi \ifcase\n @2 \or @3 \else @4 \fi \ifodd\n @5 \fi \if0\n @6 \fi",
            "3 5",
        ),
        (r"\newcounter{s} \ifnum\value{s}>0 @1 \fi \stepcounter{s} \ifnum\value{s}>0 @2 \fi", "?"),
        (r"\def\x{a} \def\y{a} \newcommand\z{a} \ifx\x\y @1 \fi \ifx\x\z @2 \fi \ifx\x\empty @3 \fi", "1"),
        (r"%\def\sols{}¶\ifdefined\sols @1 \else @2 \fi \ifdefined\pdfoutput @3 \fi", "2 ?"),
        (r"\def\hide{\iffalse} \let\ifs\iffalse \hide @1 \fi \ifs @2 \else @3 \fi", "3"),
        (r"\iffalse \newif\ifq @1 \fi @2 \iffalse @3", "2 missing"),
        (r"\ifpdf @1 \else @2 \fi @3 \IfStrEq{a}{b}{@4}{@5}", "? ? 3 ? ?"),
        (r"\def\x{1} \ifpdf \def\x{2} \def\y{3} \else \def\y{3} \fi \[7=\x\] \[7=\y\]", "? 3"),
        (r"\ifpdf \def\x{1} \def\beta{2} \fi \[7=\x\] \[7=\beta\] \providecommand\x{3} \[7=\x\]", "1 ? ?"),
        (r"\newif\ifs \[7=\ifs 1 \else 2\fi\] \def\x{\ifmmode 3\else 4\fi} \[7=\x\]", "2 3"),
        (r"\begin{gather} 7=1 \ifpdf \\ 7=2 \\ 7=3 \fi \end{gather}", "? ? ?"),
        (r"\def\x{1} \textbf{\def\x{2}} so{\def\x{3}} $\def\x{4}$ \[7=\x\] \[\gdef\x{5}\] \[7=\x\]", "1 5"),
        (r"\def\x{1} \foreign{\def\x{2}} \[7=\x\] {\def\beta{3}} \[7=\beta\]", r"? \beta"),
        (r"\def\x{1} \[7=\x \def\x{2}\] \begin{align} \def\x{3} 7&=\x \end{align} \[7=\x\]", "? ? 1"),
        (r"\def\x{1} \edef\y{\x} \newcommand\set[1]{\def\x{#1}} \set{2} \[7=\x\] \[7=\y\]", "2 1"),
        (r"\def\x{1} \expandafter\def\csname x\endcsname{2} \appto\x{3} \[7=\x\]", "23"),
        (r"\def\x{1} \pgfmathsetmacro{\x}{2} \[7=\x\] \RenewDocumentCommand\beta{s}{3} \[7=\beta\]", "? ?"),
        (r"\def\x{1} \foreach \x in {2,...,4} {\[7=\x\]} \foreach \x in \all {\[7=\x\]}", "2 3 4 ?"),
        (r"\newif\ifs \newcommand\sol[1]{\ifs #1\fi} \def\alias{\sol} \alias{@1} \strue \sol{@2}", "2"),
        (r"\newcommand\pick[2]{#2} \pick{@1}{@2} \def\cut#1\stop{} \cut @3 \stop @4", "2 4"),
        (r"\newcommand\problem[2][1]{\section{#2} \[7=#1\]} \problem{a} \problem[2]{b}", "1 2"),
        (r"\def\again{\iftrue\again\fi} \again @1", "missing 1"),
        (
            r"\def\be{So \[} \def\ee{\]} \def\bea{\be\begin{aligned}} \bea 7&=1 \end{aligned}\ee \[7=2\ee",
            "1 2",
        ),
        (
            r"\excludeversion{a} \includecomment{comment} \begin{a}@1\end{a} \begin{comment}@2\end{comment}",
            "2",
        ),
        (r"\ifpdf \excludecomment{a} \fi \begin{a} @1 \end{a} @2", "? 2"),
        (r"\newenvironment{a}{\comment}{\endcomment} \begin{a} @1 \end{a} @2", "2"),
        (r"\newenvironment{a}{\setbox0\vbox\bgroup}{\egroup} \begin{a} @1 \end{a} @2", "2"),
        (r"\newif\ifs \NewEnviron{a}{\ifs\BODY\fi} \begin{a}@1\end{a} \strue \begin{a}@2\end{a}", "2"),
        (r"\def\x{1} \newenvironment{a}{\def\x{2}}{} \begin{a} \[7=\x\] \end{a} \[7=\x\]", "2 1"),
        (r"\newenvironment{a}{\equation}{\endequation} \begin{a} 7=1 \end{a}", "1"),
        (r"\begin{numcases}{} 7=1 \end{numcases} \begin{quote} size = large \end{quote}", "?"),
        (r"\begin{tikzpicture} \node{@1}; % @2¶\end{tikzpicture} \begin{verbatim} @3", "1 missing"),
        (
            r"\documentclass{exam} \begin{solution}@1\end{solution}"
            r"\printanswers \begin{solution}@2\end{solution}",
            "2",
        ),
        (r"\documentclass[answers]{exam} \begin{solution} @1 \end{solution}", "1"),
        (r"\documentclass{beamer} \begin{frame}<0> @1 \end{frame} \only<0>{@2} \only<2>{@3} \note{@4}", "3"),
        (
            r"\[7=\only<1>{1}\only<2>{2}\] \[7=\only<2->{3}\] \[7 \visible<+->{= 4}\] \[7=\own<2>{5}\]",
            "1 2 3 4 ?",
        ),
        (r"\documentclass{book} \AtBeginDocument{\def\x{2}} \def\x{3} \begin{document} \[7=\x\]", "2"),
    ],
)
def test_tex_is_read_as_it_is_printed(read, text, expected):
    assert read("a.tex", text) == expected


@pytest.mark.parametrize(
    ("text", "others", "expected"),
    [
        (r"\includeonly{c} \include{b} \include{c}", {"b.tex": "@1", "c.tex": "@2"}, "2"),
        (r"\input{b} @4", {"b.tex": r"@1 \iftrue\endinput\fi @2¶@3"}, "1 2 4"),
        (r"\input{b} @3", {"b.tex": r"@1 \ifpdf\endinput\fi¶@2"}, "1 ? 3"),
        (r"\input{b} \input{b}", {"b.tex": r"\ifdefined\loaded\endinput\fi¶\def\loaded{} @1"}, "1"),
        (r"\begin{document} \input{b} @3", {"b.tex": r"@1 \end{document} @2"}, "1"),
        (r"\def\x{1} {\input{b}} \[7=\x\] \input{b} \[7=\x\]", {"b.tex": r"\def\x{2}"}, "1 2"),
        (r"\def\p{q} \def\q{\p/b} \let\load\input \load{\q}", {"q/b.tex": "@1"}, "1"),
        (r"\IfFileExists{b}{@1}{@2} \IfFileExists{c}{@3}{@4}", {"b.tex": ""}, "1 4"),
        (r"\[7=\input{b}\] \[7=\input{c}\] \input{|date}", {"b.tex": "1"}, "1 missing ? missing"),
        (
            r"\def\x{1} \begin{document} \subfile{p/b} \[7=\x\]",
            {"p/b.tex": r"\documentclass{subfiles} \def\x{2} \begin{document}"
                        r"\[7=\x\] \input{c} \end{document}",
             "p/c.tex": r"@3 \def\x{4}"},
            "1 3 1",
        ),
        (
            r"\import{p/}{b} \input{c}",
            {"p/b.tex": r"\subimport{q/}{d}", "p/q/d.tex": r"\input{c}", "p/q/c.tex": "@1", "c.tex": "@2"},
            "1 2",
        ),
        (
            r"\usepackage[on]{own} \ifa @1 \fi \ifb @2 \fi",
            {"own.sty": r"\newif\ifa \newif\ifb \DeclareOption{on}{\atrue}"
                        r"\DeclareOption{b}{\btrue} \ProcessOptions"},
            "1",
        ),
    ],
)  # fmt: skip
def test_tex_reads_other_files(read, text, others, expected):
    assert read("a.tex", text, others) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", "a. x¶¶    @1¶¶(iv) y¶¶     @2¶¶#. z¶¶    @3¶¶(@long-label) e¶¶    @4", "1 2 3 4"),
        ("a.md", "Term¶¶:   meaning¶¶    @1¶¶[^note]: a¶¶    @2¶¶        @3¶¶Text¶¶    @4", "1 2"),
        ("a.md", "* * *¶¶    @1¶¶# Title¶    @2¶¶[//]: # (@3)¶¶::: note¶Text¶¶    @4¶¶@5¶:::", "5"),
        ("a.md", "---¶Some text @1¶---", "1"),
        ("a.md", "% @1¶¶100% of @2", "1 2"),
        ("a.md", "% @1¶¶```{note}¶@2¶```", "2"),
        ("a.md", "```{list-table}¶* - @1¶```¶```{eval-rst}¶.. math:: 7=2¶```", "1 missing"),
        ("a.Rmd", r"\def\x{1} \ifpdf \def\x{2}¶¶@1¶¶\fi¶¶$$7=\x$$ @3", "? ? 3"),
        ("a.md", "```¶@1", "missing"),
        ("a.md", r"\begin{aligned} 7&=1 \end{aligned}", "1"),
        ("a.Rmd", r"\begin{enumerate}¶\item a % @1¶¶    @2¶\end{enumerate}", "2"),
        ("a.Rmd", "```{asis}¶@1¶```¶```{asis, echo=FALSE}¶@2¶```¶```{asis, echo=key}¶@3¶```¶@4", "1 ? 4"),
        ("a.qmd", "::: {.content-hidden}¶@1¶:::¶::: {.content-hidden when-format='pdf'}¶@2¶:::", "2"),
        ("a.Rmd", "```{r, child=c('b.md', 'c.md')}¶```¶```{r child='c.md', eval=FALSE}¶```", "1 2 3 4"),
        ("a.Rmd", "```{r}¶#| child: c.md¶```¶`r knitr::knit_child('c.md')`", "4 4"),
        ("a.Rmd", "```{r child='c.md', eval=key}¶```¶```{r child=names}¶```", "? missing"),
        ("a.md", "```{include} b.md¶:start-line: 1¶:end-before: Last¶```", "2"),
        ("a.md", "```{include} b.md¶---¶start-after: Last¶---¶```", "3"),
        ("a.md", "```{include} b.md¶:lines: 1,3-¶```¶```{include} c.md¶:literal:¶```", "1 3"),
        ("a.md", "```{include} b.md¶:start-after: Nowhere¶```", "missing"),
    ],
)
def test_markdown_is_read_as_it_is_printed(read, name, text, expected):
    assert read(name, text, {"b.md": "@1¶@2¶Last @3¶", "c.md": "@4"}) == expected
