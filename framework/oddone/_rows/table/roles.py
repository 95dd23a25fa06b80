"""Inferring the part that a column plays, once, from the training rows."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from oddone._files import dates, numbers
from oddone._files.options import Role
from oddone._files.source import Grid
from oddone._files.spelling import DOUBTFUL_BLANKS, as_text, distinct, key, tidy, usual_spellings
from oddone._rows.table.rows import Column
from oddone._text import quoted
from oddone.contracts import BoolArray, FloatArray, InputError

_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z](Id|ID)$")
_SERIAL = re.compile(
    r"(^|[\W_])(no|nr|number|key|ref|serial)\.?$|^(index|idx|row|#|column 1|unnamed: 0)$", re.I
)
_ZERO_PADDED = re.compile(r"\s*0\d+\s*")
_SAMPLE = 1_000
_STRAY_SHARE = 0.05
_ENOUGH = 10
"""Fewer values than this may well be all different by chance."""


class _Survey:
    """A column's distinct values that are not blank, and how often each occurs."""

    def __init__(self, table: Grid, cells: "pd.Series[Any]") -> None:
        codes, found = distinct(cells)
        counts = np.bincount(codes, minlength=len(found))
        blanks = table.request.blanks
        texts = [as_text(value) for value in found]
        # No blank is spelled with a digit, unless an option says so.
        plain = not table.request.options.blanks
        keys = [text if plain and text[-1:].isdigit() else key(text) for text in texts]
        present = [j for j, word in enumerate(keys) if counts[j] and word not in blanks]
        kept = [j for j in present if keys[j] not in DOUBTFUL_BLANKS]
        self.rows = len(cells)
        self.values = [found[j] for j in kept]
        self.texts = [texts[j] for j in kept]
        self.counts = counts[kept]
        self.filled = int(self.counts.sum())
        self.doubtful = {texts[j]: int(counts[j]) for j in present if keys[j] in DOUBTFUL_BLANKS}
        self.sample = self.texts[:: len(kept) // _SAMPLE + 1]

    @cached_property
    def unit(self) -> str:
        return numbers.common_unit(self.sample)

    @cached_property
    def numbers(self) -> FloatArray:
        values = [as_text(v) if isinstance(v, bool) else v for v in self.values]
        return numbers.parse_numbers(values, ".", self.unit)

    def mostly(self, fitting: BoolArray) -> bool:
        """Whether the other values are only stray words."""
        stray = self.counts[~fitting].sum()
        # A word such as "<0.1" may be frequent among measurements; "5more" beside 2, 3, 4 is not.
        measured = fitting.sum() > 20 and (~fitting).sum() <= 10
        allowed = max(1, self.filled * (0.25 if measured else _STRAY_SHARE))
        return bool(stray <= allowed and stray < self.filled / 2)


def infer(table: Grid, cells: "pd.Series[Any]", name: str, role: Role | None) -> Column:
    """Describe a column, with the role that it is given or else the one that its cells suggest."""
    if role in ("identifier", "ignored"):
        return Column(name, role)
    if cells.dtype.kind == "M" and role in (None, "date"):
        return Column(name, "date")
    bare = not table.named and table.counts == "row"
    if cells.dtype.kind in ("biuf" if bare or role else "iuf"):
        measured = cells.dropna().to_numpy(np.float64)
        if role is None and len(measured):
            role = (
                "number" if bare else _role_of_numbers(name, measured, cells.nunique(), len(cells))
            )
        if role in ("number", "identifier"):
            return Column(name, role)
    survey = _Survey(table, cells)
    role = role or _role_of_texts(table, name, survey, bare)
    if role == "category":
        return Column(name, role, _categories(table, name, survey))
    if survey.filled and not _readable(survey, role):
        raise InputError(
            f"Column {quoted(name)} of {table.request.name} is set to {role}, but holds only "
            f"other words, such as {quoted(survey.texts[0])}. Use {setting(name, 'category')}"
        )
    return Column(name, role, unit=survey.unit if role == "number" else "")


def _readable(survey: _Survey, role: Role) -> bool:
    if role == "date":
        return not np.isnan(dates.parse_dates(survey.sample, "day-first")).all()
    return role != "number" or not np.isnan(survey.numbers).all()


def setting(name: str, role: Role) -> str:
    """The option that gives a column a role, as it is typed in a shell."""
    text = f"columns.{name}={role}"
    return f"--set {text}" if re.fullmatch(r"[\w.=-]+", text) else f"--set {text!r}"


def _role_of_numbers(name: str, values: FloatArray, count: int, rows: int) -> Role:
    """`count` says how many are distinct, since floats run long identifiers together."""
    if len(values) < max(2, 0.9 * rows) or np.abs(values).max() > 1e30 or (values % 1).any():
        return "number"
    repeats, span = len(values) - count, np.ptp(values) + 1
    if _ID.search(name):
        return "identifier" if repeats <= 0.1 * len(values) else "category"
    # Measurements this close together would repeat about count^2 / (2 span) times.
    if count**2 / (2 * span) > 20 + 10 * repeats:
        return "identifier"
    running = span == count and (count >= _ENOUGH or (count > 4 and (np.diff(values) == 1).all()))
    return "identifier" if not repeats and (running or _SERIAL.search(name)) else "number"


def _role_of_texts(table: Grid, name: str, survey: _Survey, bare: bool) -> Role:
    """A bare array was chosen to be data, so none of its columns is left out."""
    if not survey.filled:
        return "category"
    unique = len(survey.texts) >= max(2, 0.95 * survey.filled) and survey.filled > survey.rows / 2
    fitting = ~np.isnan(survey.numbers)
    if survey.mostly(fitting):
        if bare:
            return "number"
        if _are_codes(survey):
            return "identifier" if unique else "category"
        if survey.unit or (not fitting.all() and not _ID.search(name)):
            return "number"
        values = np.repeat(survey.numbers[fitting], survey.counts[fitting])
        return _role_of_numbers(name, values, int(fitting.sum()), survey.rows)
    if survey.mostly(np.array([dates.looks_like_date(text) for text in survey.texts])):
        return "date"
    if bare:
        return "category"
    wordy = np.mean([len(text.split()) for text in survey.sample]) > 3
    if wordy and len(survey.texts) >= max(_ENOUGH, survey.filled / 2):
        return "ignored"
    coded = not fitting.any() and all(re.search(r"\d\d", text) for text in survey.sample)
    if unique and (survey.filled >= _ENOUGH or coded or _ID.search(name)):
        return "identifier"
    if survey.counts[fitting].sum() > survey.filled / 2 and fitting.sum() > _ENOUGH:
        table.request.context.note(
            f"Column {quoted(name)} is read as categories, since many cells are words such as "
            f"{quoted(survey.texts[fitting.argmin()])}; {setting(name, 'number')} changes that."
        )
    return "category"


def _are_codes(survey: _Survey) -> bool:
    """Whether digits are padded to one width, as in 007 or a postcode."""
    widths = {len(text.strip()) for text in survey.texts if text.strip().isdecimal()}
    digits = all(text.strip().isalnum() for text in survey.texts)
    return len(widths) == 1 and digits and any(map(_ZERO_PADDED.fullmatch, survey.texts))


def _categories(table: Grid, name: str, survey: _Survey) -> tuple[str, ...]:
    if not survey.filled:
        return ()
    texts = [*survey.texts, *survey.doubtful]
    same, note = table.request.key, table.request.context.note
    spellings = usual_spellings(texts, [*survey.counts.tolist(), *survey.doubtful.values()], same)
    if others := [text for text in map(tidy, texts) if spellings[same(text)] != text]:
        usual = spellings[same(others[0])]
        note(
            f"In column {quoted(name)}, {quoted(others[0])} is read as {quoted(usual)}"
            + (f", and {len(others) - 1:,} more spellings likewise" if others[1:] else "")
            + (
                "; --set data.match_case=true parts them."
                if usual.lower() == others[0].lower()
                else "."
            )
        )
    if "NA" in survey.doubtful:
        note(
            f"In column {quoted(name)}, 'NA' is kept as a category; "
            "if it marks a blank, use --set data.blanks=NA"
        )
    return tuple(spellings[word] for word in sorted(spellings))
