"""A table row's reason: the odd value, the conditions that make it odd, and what is usual there."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import field, frozen

from oddone._rows.conditions import Bits, Conditions, rarest_under, rarity, to_bits, to_mask
from oddone._rows.edits import Edits
from oddone._rows.ranking import usual_range
from oddone._rows.table.column import Column
from oddone._rows.table.levels import FIRST_LEVEL, Span, finite, level_names, levels, readings_of
from oddone._rows.table.rows import UNSEEN, differs
from oddone._rows.table.words import show
from oddone._text import joined, short
from oddone.contracts import FloatArray

_BANDS = np.linspace(0, 1, 9)[1:-1]
# Beyond this many columns, conditions are sought among the first only.
_MAX_COLUMNS = 300


@frozen(eq=False)
class ColumnFacts:
    """What is usual in one column."""

    column: Column
    values: FloatArray
    _sets: dict[float, tuple[Bits, str]] = field(factory=dict, init=False)

    @cached_property
    def numbers(self) -> FloatArray:
        return np.sort(finite(self.values))

    @cached_property
    def span(self) -> Span:
        return Span.of(self.numbers, self.column.role == "date")

    @cached_property
    def usual(self) -> tuple[float, float]:
        return usual_range(self.numbers)

    @cached_property
    def _edges(self) -> FloatArray:
        return np.unique(np.quantile(self.numbers, _BANDS)) if len(self.numbers) else self.numbers

    def between(self, low: float, high: float) -> str:
        if self.column.role == "date" and high - low > 7:
            low, high = math.floor(low), math.floor(high)
        if self.column.role == "number":
            # Three digits of the range's width, so that 2001 to 2019 does not read 2000 to 2020.
            digits = 2 - math.floor(math.log10(high - low)) if 0 < high - low < math.inf else 12
            low, high = round(low, max(digits, 0)), round(high, max(digits, 0))
        return " to ".join(dict.fromkeys([show(self.column, low), show(self.column, high)]))

    def alike(self, value: float) -> tuple[Bits, str]:
        """The normal rows that have this category, or a number in its band, and words for that."""
        exact = self.column.role == "category" or math.isnan(value)
        key = value if exact else float(self._band(value))
        key = -math.inf if math.isnan(key) else key
        if key not in self._sets:
            mask = ~differs(self.values, value) if exact else self._band(self.values) == key
            band = self.values[mask]
            word = show(self.column, value) if exact or not len(band) else None
            word = word or self.between(float(band.min()), float(band.max()))
            words = "is blank" if math.isnan(value) else f"= {short(word)}"
            self._sets[key] = to_bits(mask), f"{self.column.name} {words}"
        return self._sets[key]

    def rarest_cycle(self, value: float) -> tuple[Bits, str]:
        """The normal rows with this date's weekday or hour, whichever is odder, in words too."""
        found = []
        for reading in readings_of(self.column):
            seen, own = levels(self.values, reading), levels(np.array([value]), reading)[0]
            name = level_names(self.column, reading)[own - FIRST_LEVEL]
            words = {"weekday": f", a {name},", "hour": f", in the hour from {name[:5]},"}
            usual = np.median(np.bincount(seen)[seen])
            found.append(
                (np.sum(seen == own) / usual, to_bits(seen == own), words.get(reading, ""))
            )
        return min(found, key=lambda one: one[0])[1:]

    def _band(self, values: FloatArray | float) -> FloatArray:
        # An edge is a band of its own, since many rows may sit on it.
        both = self._edges.searchsorted(values, "left") + self._edges.searchsorted(values, "right")
        return np.where(np.isnan(values), np.nan, both)


@frozen(eq=False)
class CellReasons:
    columns: tuple[Column, ...]
    normal: FloatArray
    complete: bool

    @cached_property
    def _facts(self) -> list[ColumnFacts]:
        return list(map(ColumnFacts, self.columns, np.ascontiguousarray(self.normal.T)))

    @cached_property
    def _everyone(self) -> Bits:
        return to_bits(np.ones(len(self.normal), bool))

    def reason(self, row: FloatArray, word: Callable[[int], str | None], edits: Edits) -> str:
        """The cell whose change helps most; then one more, if it is beyond all that was seen."""
        parts = list(dict.fromkeys([*np.flatnonzero(np.isinf(row)).tolist(), *edits.part.tolist()]))
        if not parts:
            return "no single value stands out"
        first = parts[0]
        better = edits.value[edits.part == first]
        clause = self._alone(first, row[first], word(first)) or self._in_company(
            row, first, better[0] if len(better) else np.nan
        )
        for part in parts[1:]:
            if self.unheard_of(part, row[part]):
                return "; ".join(filter(None, [clause, self._alone(part, row[part], word(part))]))
        return clause

    def unheard_of(self, part: int, value: float) -> bool:
        facts = self._facts[part]
        if facts.column.role == "category":
            return value == UNSEEN
        span = facts.span
        return max(span.low - value, value - span.high) > span.spread / 4

    def _alone(self, part: int, value: float, word: str | None) -> str | None:
        """What is wrong with a value, whatever the rest of the row."""
        facts = self._facts[part]
        name, role = facts.column.name, facts.column.role
        text = short(word or show(facts.column, value))
        if math.isinf(value):
            infinite = text.lower().lstrip("+-").startswith("inf")
            return f"{name} = {text} is not a {'finite ' * infinite}{role}"
        if role == "category" or math.isnan(value):
            return f"{name} = {text} was never seen in training" if value == UNSEEN else None
        if not len(facts.numbers):
            return f"{name} = {text} is filled in, where normal rows are blank"
        if (
            role == "number"
            and facts.span.other_sign(np.array(value))
            and not self.unheard_of(part, value)
        ):
            sign, usual = "negative" if value < 0 else "positive", facts.between(*facts.usual)
            return f"{name} = {text} is {sign}, against the usual {usual}"
        if role == "date" and facts.span.low <= value <= facts.span.high:
            return None
        return self._outside(facts, value, *facts.usual)

    def _outside(self, facts: ColumnFacts, value: float, low: float, high: float) -> str | None:
        if (gap := max(low - value, value - high)) <= 0:
            return None
        sides = ("before", "after") if facts.column.role == "date" else ("below", "above")
        side = ("far " if gap > (high - low) / 2 else "") + sides[int(value > high)]
        cell = f"{facts.column.name} = {show(facts.column, value)}"
        return f"{cell} is {side} the usual {facts.between(low, high)}"

    def _in_company(self, row: FloatArray, part: int, better: float) -> str:
        facts, value = self._facts[part], row[part]
        column = facts.column
        cell = f"{column.name} = {short(show(column, value))}"
        ordered = column.role == "number" and not np.isnan([value, better]).any()
        if ordered:
            target = to_bits(facts.values >= value if value > better else facts.values <= value)
        elif column.role == "date" and not math.isnan(value):
            target, words = facts.rarest_cycle(value)
            cell += words
        else:
            target = facts.alike(value)[0]
        found, company = self._conditions(row, part, target)
        if ordered and company:
            there = finite(facts.values[to_mask(found.rows, len(facts.values))])
            if len(there) and (outside := self._outside(facts, value, *usual_range(there))):
                return f"{outside} where {company}"
        if found.rare and not ordered:
            cell = f"{column.name} is blank, which" if math.isnan(value) else cell
            return f"{cell} {rarity(found, company and f'with {company}', self.complete, 'rows')}"
        usual = short(show(column, better))
        return f"{cell} does not fit the rest of the row; {usual} would fit better"

    def _conditions(self, row: FloatArray, part: int, target: Bits) -> tuple[Conditions, str]:
        others = [
            facts.alike(value)
            for place, (facts, value) in enumerate(zip(self._facts, row.tolist(), strict=True))
            if place != part and place < _MAX_COLUMNS and not math.isinf(value)
        ]
        found = rarest_under(target, np.array([bits for bits, _ in others]), self._everyone)
        return found, joined([others[place][1] for place in found.chosen])
