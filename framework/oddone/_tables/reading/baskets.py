"""Baskets: one a line or in long form, and their items numbered."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pandas as pd

from oddone._tables import limits
from oddone._tables.reading.basket_layout import lines_above_baskets
from oddone._tables.reading.fields import SEPARATORS, given_separator, head_rows, records
from oddone._tables.reading.source import CHUNK_ROWS, BasketList, Request, Table
from oddone._tables.reading.spelling import (
    as_text,
    distinct,
    key,
    nearest,
    quoted,
    tidy,
    usual_spellings,
)
from oddone._tables.reading.text import Text
from oddone._tables.rows import Baskets
from oddone.contracts import InputError, IntArray


def basket_separator(text: Text, suffix: str, request: Request) -> str:
    """The separator that gives the most known items, or else the one on the most lines."""
    given = given_separator(request)
    if given and request.schema is None:
        return given
    lines = text.head.split("\n")[:1000]
    used = {sep: sum(sep in line for line in lines) for sep in SEPARATORS}
    usual = max(used, key=used.__getitem__)
    spaced = suffix == ".dat" or holds_only_digits(text)
    rarer = usual == "\t" or used[usual] <= sum(" " in line for line in lines) / 2
    if not used[usual] or (spaced and rarer):
        usual = " "
    if request.schema is None:
        return usual
    known = set(map(key, request.schema.items))

    def recognised(separator: str) -> int:
        fields = Counter(chain.from_iterable(row for _, row in head_rows(text, separator)))
        return sum(len(field.strip()) * n for field, n in fields.items() if key(field) in known)

    # Spaces are inside many names, so they do not part the items of a model that knows such names.
    if not any(used.values()) and any(" " in item for item in known):
        return ","
    return max([given or usual, usual, *(sep for sep in used if used[sep])], key=recognised)


def holds_only_digits(text: Text) -> bool:
    return "".join(text.head.split()).isdecimal()


def open_lines(text: Text, separator: str, request: Request) -> BasketList:
    """A file with a basket on each line."""
    head = head_rows(text, separator)
    unstated = request.schema is None and request.options.format is None
    if unstated and any(re.fullmatch(r"-?\d+[.,]\d*[1-9]", f) for _, row in head[:20] for f in row):
        raise InputError(
            f"{request.name} holds decimal numbers, not item numbers. Use --set data.format=table "
            "(with --set data.separator=space if spaces part them) or --set data.format=baskets"
        )
    skip = lines_above_baskets(head, request)
    lines = islice(text.lines(), skip, None)
    rows: Iterator[list[str]]
    if separator == " " and '"' not in text.head:
        rows = map(str.split, lines)
    else:
        rows = (fields for _, fields in records(lines, separator, skip + 1, request))
    return BasketList(request, iter(lambda: list(islice(rows, CHUNK_ROWS)), []))


def gather(
    table: Table, frame: pd.DataFrame, basket: int, item: int
) -> tuple[BasketList, IntArray]:
    """Long form as baskets, in the order that their ids first occur, and each line's basket."""
    codes, ids = distinct(frame[basket])
    texts = np.array([tidy(as_text(value)) for value in ids], object)[codes]
    if (texts == "").any():
        raise InputError(
            f"{table.counts.capitalize()} {frame.index[(texts == '').argmax()]} of "
            f"{table.request.name} names no basket in column {quoted(table.names[basket])}."
        )
    owners = pd.factorize(texts)[0]
    firsts = np.unique(owners, return_index=True)[1]
    baskets: list[list[str]] = [[] for _ in firsts]
    codes, items = distinct(frame[item])
    names = [as_text(value) for value in items]
    for owner, code in zip(owners.tolist(), codes.tolist(), strict=True):
        baskets[owner].append(names[code])
    identifiers = pd.DataFrame({table.names[basket]: frame[basket].iloc[firsts].to_numpy()})
    return BasketList(table.request, iter([baskets]), identifiers, table.names[item]), owners


class Items:
    """Numbers item names, giving each new one the next number."""

    def __init__(self, known: Sequence[str], request: Request) -> None:
        self._request = request
        self._exact = {name: number for number, name in enumerate(known)}
        self._dropped = request.blanks | set(map(key, request.options.ignore))

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {self._request.key(name): number for name, number in self._exact.items()}

    def number(self, baskets: Sequence[Sequence[str]]) -> tuple[Baskets, tuple[str, ...]]:
        """The baskets, and the names of the items numbered beyond the known ones."""
        codes, texts = pd.factorize(np.fromiter(chain.from_iterable(baskets), object))
        new: dict[str, tuple[int, str]] = {}
        numbers = np.array([self._find(text, new) for text in texts], np.int64)[codes]
        owners = np.repeat(np.arange(len(baskets)), [len(basket) for basket in baskets])
        pairs = np.sort((owners << 32 | numbers)[numbers >= 0], kind="stable")
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        indptr = np.searchsorted(pairs >> 32, np.arange(len(baskets) + 1))
        rows = Baskets(indptr, (pairs & 0xFFFFFFFF).astype(np.int32))
        return rows, tuple(name for _, name in new.values())

    def _find(self, text: str, new: dict[str, tuple[int, str]]) -> int:
        if text in self._exact:
            return self._exact[text]
        limits.check(len(text), limits.CELL, f"An item of {self._request.name}", "characters")
        word = self._request.key(text)
        if word in self._by_key:
            return self._by_key[word]
        if key(text) in self._dropped:
            return -1
        limits.check(len(new) + 1, limits.ITEMS, self._request.name, "distinct items")
        return new.setdefault(word, (len(self._exact) + len(new), tidy(text)))[0]


def learn_items(source: BasketList) -> tuple[Baskets, tuple[str, ...]]:
    """The training baskets, and their items: numbers by value, then names alphabetically."""
    request = source.request
    chunks, counts = [], Counter[str]()
    for chunk in source.chunks:
        counts.update(chain.from_iterable(chunk))
        limits.check(len(counts), limits.ITEMS, request.name, "distinct items")
        # One string for each spelling keeps a large file small.
        shared = {text: text for text in chain.from_iterable(chunk)}
        chunks.append([tuple(map(shared.__getitem__, basket)) for basket in chunk])
    limits.check(
        max(map(len, counts), default=0), limits.CELL, f"An item of {request.name}", "characters"
    )
    spellings = usual_spellings(counts, counts.values(), request.key)
    present = {word.casefold() for word in spellings}
    unknown = [name for name in request.options.ignore if key(name) not in present]
    if unknown and not source.item_column:
        raise InputError(
            f"{request.name} holds baskets, and no item {quoted(unknown[0])}, which --ignore "
            f"names. {nearest(unknown[0], list(spellings.values()))}"
        )
    dropped = request.blanks | set(map(key, request.options.ignore))
    kept = [word for word in spellings if word.casefold() not in dropped]
    ordered = sorted(kept, key=lambda word: (len(word) if word.isdecimal() else np.inf, word))
    items = tuple(spellings[word] for word in ordered)
    return Items(items, request).number(list(chain.from_iterable(chunks)))[0], items


def note_empty(count: int, request: Request) -> None:
    if count:
        request.context.note(f"Each empty basket is a row, and {request.name} has {count:,}.")
