"""Reading baskets, one a line or in long form, and numbering their items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from oddone._files import limits
from oddone._files.source import Grid, Request, WordLists
from oddone._files.spelling import as_text, distinct, key, tidy, usual_spellings
from oddone._rows.baskets.rows import Baskets
from oddone._rows.protocols import Batch
from oddone._text import among_names, quoted
from oddone.contracts import InputError


def gather(
    table: Grid, names: Sequence[str], label: int | None = None
) -> tuple[WordLists, "pd.Series[Any] | None"]:
    """Long form as baskets, in the order that their ids first occur, and each one's label."""
    basket, item = table.place_of(names[0], "data.basket"), table.place_of(names[1], "data.item")
    frame = table.whole(dict.fromkeys(range(len(table.names)), "category"))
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
    words = [as_text(value) for value in items]
    for owner, code in zip(owners.tolist(), codes.tolist(), strict=True):
        baskets[owner].append(words[code])
    identifiers = pd.DataFrame({table.names[basket]: frame[basket].iloc[firsts].to_numpy()})
    source = WordLists(table.request, iter([baskets]), identifiers)
    if label is None:
        return source, None
    labels = pd.Series([as_text(cell).strip() or None for cell in frame[label]], dtype=object)
    kinds = labels.map(key, na_action="ignore").groupby(owners).transform("nunique").to_numpy()
    if (kinds > 1).any():
        cited = table.cite(frame[basket], int(kinds.argmax()))
        raise InputError(f"The lines of basket {cited}, have different labels.")
    return source, labels.groupby(owners).first()


def _dropped(request: Request) -> frozenset[str]:
    """The keys of the words that are no items."""
    return request.blanks | set(map(key, request.options.ignore))


class Items:
    """Numbers item names, giving each new one the next number."""

    def __init__(self, known: Sequence[str], request: Request) -> None:
        self._request = request
        self._exact = {name: number for number, name in enumerate(known)}
        self._dropped = _dropped(request)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {self._request.key(name): number for name, number in self._exact.items()}

    def number(self, baskets: Sequence[Sequence[str]]) -> Baskets:
        codes, texts = pd.factorize(np.fromiter(chain.from_iterable(baskets), object))
        new: dict[str, tuple[int, str]] = {}
        numbers = np.array([self._find(text, new) for text in texts], np.int64)[codes]
        owners = np.repeat(np.arange(len(baskets)), [len(basket) for basket in baskets])
        # With the row in the high half and the item in the low, one sort orders every basket.
        pairs = np.sort((owners << 32 | numbers)[numbers >= 0], kind="stable")
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        indptr = np.searchsorted(pairs >> 32, np.arange(len(baskets) + 1))
        new_items = tuple(name for _, name in new.values())
        return Baskets(indptr, (pairs & 0xFFFFFFFF).astype(np.int32), new_items)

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


def learn_items(source: WordLists, long_form: bool) -> tuple[Batch, tuple[str, ...]]:
    """The training baskets, and their items: numbers by value, then names alphabetically."""
    request = source.request
    chunks, counts = [], Counter[str]()
    for chunk in source.chunks:
        counts.update(chain.from_iterable(chunk))
        limits.check(len(counts), limits.ITEMS, request.name, "distinct items")
        # One string for each spelling keeps a large file small.
        shared = {text: text for text in chain.from_iterable(chunk)}
        chunks.append([tuple(map(shared.__getitem__, basket)) for basket in chunk])
    longest = max(map(len, counts), default=0)
    limits.check(longest, limits.CELL, f"An item of {request.name}", "characters")
    spellings = usual_spellings(counts, counts.values(), request.key)
    present = {word.casefold() for word in spellings}
    unknown = [name for name in request.options.ignore if key(name) not in present]
    if unknown and not long_form:
        raise InputError(
            f"{request.name} holds baskets, and no item {quoted(unknown[0])}, which --ignore "
            f"names.{among_names(unknown[0], list(spellings.values()))}"
        )
    dropped = _dropped(request)
    kept = [word for word in spellings if word.casefold() not in dropped]
    ordered = sorted(kept, key=lambda word: (len(word) if word.isdecimal() else np.inf, word))
    items = tuple(spellings[word] for word in ordered)
    if not items:
        raise InputError(f"There are no items in {request.name}: it is empty.")
    rows = Items(items, request).number(list(chain.from_iterable(chunks)))
    _note_empty(int((rows.lengths() == 0).sum()), request)
    return _batch(source, rows, 0), items


def batches_of(source: WordLists, known: Sequence[str], size: int) -> Iterator[Batch]:
    request, items = source.request, Items(known, source.request)
    start = total = unseen = empty = 0
    example = ""
    for chunk in source.chunks:
        for at in range(0, len(chunk), size):
            rows = items.number(chunk[at : at + size])
            yield _batch(source, rows, start)
            start += len(rows)
            total += len(rows.items)
            unseen += int((rows.items >= len(known)).sum())
            empty += int((rows.lengths() == 0).sum())
            example = example or next(iter(rows.new_items), "")
    if not start:
        yield _batch(source, items.number([]), 0)
    _note_empty(empty, request)
    if 2 * unseen > total:
        request.context.note(
            f"Most items in {request.name} are new to the model, such as {quoted(example)}."
        )


def _batch(source: WordLists, rows: Baskets, start: int) -> Batch:
    stop = start + len(rows)
    if source.identifiers is None:
        return Batch(rows, pd.DataFrame(index=range(start, stop)), start)
    return Batch(rows, source.identifiers.iloc[start:stop], start)


def _note_empty(count: int, request: Request) -> None:
    if count:
        request.context.note(f"Each empty basket is a row, and {request.name} has {count:,}.")
