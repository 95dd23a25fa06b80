"""Which cells of a column look wrong, and what they should have been."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from attrs import astuple, frozen

from oddone.contracts import BoolArray, FloatArray, IntArray, TableColumn
from oddone_cells._arrays import UNKNOWN, are_positive, require
from oddone_cells._aspects import Aspect, template_of
from oddone_cells._column import ColumnCode, combined
from oddone_cells._numbers import NumberCode


class ColumnVerdicts(NamedTuple):
    oddness: FloatArray
    suspect: BoolArray
    suggestions: FloatArray
    given: IntArray
    """The aspect that says most of what each cell should be, or UNKNOWN."""


@frozen
class Cut:
    """When a cell is suspect. It is no quantile, so it holds however many rows are dirty."""

    gross: float = 10.0
    """The oddness that is enough by itself."""
    fence: float = 5.0
    """A number is suspect so many of its context's interquartile ranges beyond a quartile,"""
    clearance: float = 0.5
    """and so many of its column's deviations more,"""
    fence_rows: float = 10.0
    """if that context has more rows than this."""
    misshapen: float = 4.5
    """The bits that are enough for the form of a spelling, where most have one form."""
    witnesses: float = 2.0
    """The rows that must agree on the likeliest symbol. Against one, either may be wrong."""
    contradicted: float = 4.0
    """The least t log2(t / p), for chances t of the likeliest symbol and p of the cell's own."""
    odd: float = 1.5
    """The oddness that a contradicted cell needs too, so that one of many rare values passes."""
    against: float = 3.0
    """Its context must make it this many times rarer, or every rare flag would be suspect."""
    rule: float = 0.85
    """Neither is needed where the context raises the likeliest symbol as much, to this chance."""
    sure: float = 0.5
    """The chance from which the likeliest symbol is the expected one."""
    alike: float = 0.5
    """The share of its characters that a misspelling has in common with the expected one."""
    rare: float = 0.03
    """The highest chance of a misspelling that training had too."""
    rare_new: float = 0.25
    """The same for a new spelling, as a share of the expected one's chance."""
    compared: int = 200
    """How many characters of each spelling are compared."""

    def __attrs_post_init__(self) -> None:
        require(are_positive(astuple(self)), "a cut's constants must be positive")

    def judge(
        self,
        code: ColumnCode,
        column: TableColumn,
        aspects: Sequence[Aspect],
        own: Sequence[IntArray],
        contexts: Sequence[IntArray],
    ) -> ColumnVerdicts:
        lines = code.savings(column.values, own, contexts)
        net = lines - code.allowances[:, None]
        rows, oddest = lines.shape[1], net.argmax(axis=0)
        oddness, suspect = combined(net, code.second), net.max(axis=0) >= self.gross
        suggestions, given = np.full(rows, np.nan), np.full(rows, UNKNOWN)
        if code.number:
            given, quartiles = code.number.telling(contexts, rows)
            suggestions = code.number.ruler.values(quartiles[1])
            suspect |= self._fenced_out(code.number, column.values, contexts)
        for line, part in enumerate(code.codes):
            aspect, symbols = aspects[part.aspect], own[part.aspect]
            places = [step.places(contexts) for step in part.steps]
            likeliest, best = part.likeliest(places, rows)
            chance, new = part.chances(places, symbols), symbols == UNKNOWN
            best = np.where(part.witnesses(places, likeliest) >= self.witnesses, best, chance)
            rarer = new | (chance * self.against <= part.base(symbols))
            ruled = (best >= self.rule) & (best >= self.against * part.base(likeliest))
            contradicted = best * np.log2(best / chance) >= self.contradicted
            suspect |= contradicted & (ruled | (rarer & (lines[line] >= self.odd)))
            if aspect.is_form:
                suspect |= (lines[line] >= self.misshapen) & (best >= self.sure)
                continue
            values = aspect.values(likeliest)
            # A category's value speaks for it, even where its form is the odder.
            speaks = (oddest == line) | (aspect.kind == "value")
            given = np.where(speaks, part.telling(places, symbols, likeliest), given)
            # A number is never offered where a blank is the likeliest.
            offered = speaks & (~np.isnan(values) | aspect.is_blank(likeliest))
            suggestions = np.where(offered, values, suggestions)
            if aspect.kind == "value":
                rare = chance <= np.where(new, self.rare_new * best, self.rare)
                unusual = ~suspect & (best >= self.sure) & rare
                suspect |= self._misspelt(column, np.where(unusual, values, np.nan))
        if code.number:
            usual = code.number.ruler.values(code.number.forecast(contexts, rows).mean)
            suspect &= ~code.harmless(column.values, usual)
        return ColumnVerdicts(oddness, suspect, suggestions, given)

    def _fenced_out(
        self, code: NumberCode, values: FloatArray, contexts: Sequence[IntArray]
    ) -> BoolArray:
        """Tukey's fences, far out. Many wrong numbers widen a variance, but not the quartiles."""
        given, (low, _, high) = code.telling(contexts, len(values), self.fence_rows)
        positions, reach = code.ruler.positions(values), self.fence * (high - low) + self.clearance
        outside = (positions < low - reach) | (positions > high + reach)
        return np.asarray(outside & (given != UNKNOWN))

    def _misspelt(self, column: TableColumn, expected: FloatArray) -> BoolArray:
        rows = np.flatnonzero(~np.isnan(expected) & np.isfinite(column.values))
        pairs = np.array([column.values[rows], expected[rows]], np.int64).T
        pairs, places = np.unique(pairs, axis=0, return_inverse=True)
        spellings = ([column.categories[at][: self.compared] for at in pair] for pair in pairs)
        likeness = np.array([_likeness(*pair) for pair in spellings])
        misspelt = np.zeros(len(expected), bool)
        misspelt[rows] = likeness[places.ravel()] >= self.alike
        return misspelt


def _likeness(first: str, second: str) -> float:
    """Codes that differ only in their digits are neighbours more often than slips."""
    if template_of(first) == template_of(second):
        return 0.0
    return SequenceMatcher(None, first, second, autojunk=False).ratio()
