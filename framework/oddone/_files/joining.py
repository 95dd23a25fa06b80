"""Several training files as one, and the reviewed rows that follow them."""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TypeAlias

import numpy as np
import pandas as pd
from attrs import evolve

from oddone._files.notation import unambiguous
from oddone._files.options import Role
from oddone._files.review_file import LISTS, VERDICTS, heading
from oddone._files.scores_file import unguarded
from oddone._files.sniff.long_form import form_of
from oddone._files.source import Grid, Notation, Source, WordLists, in_order
from oddone._files.spelling import Names, as_text, key
from oddone._files.words import Words
from oddone._text import joined, listed
from oddone.contracts import BoolArray, InputError

Opener: TypeAlias = Callable[[], AbstractContextManager[Source]]


def join(first: Source, others: Sequence[Opener], names: Sequence[str]) -> Source:
    """The rows of each in turn. Tables are matched by the names of their columns.

    The others are open only while they are read, since a process may hold few files open.
    """
    if not others:
        return first
    name = joined(names) if len(names) <= 3 else listed(names, 2, str)
    request = evolve(first.request, name=name)
    mixed = InputError(f"Of {name}, some hold a table and some lists of words.")

    def lists(first: WordLists) -> Iterator[Words]:
        yield from first.chunks
        for opener in others:
            with opener() as other:
                if not isinstance(other, WordLists):
                    raise mixed
                yield from other.chunks

    def frames(first: Grid, roles: Mapping[int, Role]) -> Iterator[pd.DataFrame]:
        yield _frame(first, _places(first, first), roles)
        for opener in others:
            with opener() as other:
                if not isinstance(other, Grid):
                    raise mixed
                yield _frame(other, _places(first, other), roles)

    if isinstance(first, WordLists):
        return WordLists(request, lists(first))
    return evolve(
        first,
        request=request,
        chunks=lambda roles: in_order(frames(first, roles)),
        counts="row",
        index=None,
        notation=Notation(separator=first.notation.separator),
    )


def _frame(grid: Grid, places: list[int], roles: Mapping[int, Role]) -> pd.DataFrame:
    """Each file has its own decimal mark."""
    own = {places[place]: role for place, role in roles.items()}
    measured = [place for place in places if own.get(place, "number") == "number"]
    return unambiguous(grid, grid.whole(own), measured)[places]


def _places(first: Grid, other: Grid) -> list[int]:
    names = Names(other.names)
    places = {name: names.find(name) for name in first.names}
    if missing := [name for name, place in places.items() if place is None]:
        raise InputError(f"{other.request.name} lacks {listed(missing)} of {first.request.name}.")
    if extra := [name for place, name in enumerate(other.names) if place not in places.values()]:
        first.request.context.note(
            f"Columns of {other.request.name} that {first.request.name} lacks are left out: "
            f"{listed(extra)}."
        )
    return [place for place in places.values() if place is not None]


def reviewed_rows(file: Source, like: Source) -> tuple[Source, BoolArray]:
    """The rows that have a verdict, shaped `like` the training rows, and which are anomalies."""
    if not isinstance(file, Grid):
        raise InputError(f"{file.request.name} has no column 'verdict'. Write it with --flagged.")
    place, frame = file.place_of("verdict", "--reviewed"), file.whole({})
    verdicts = np.array([key(as_text(cell)) for cell in frame[place]], object)
    if (wrong := ~np.isin(verdicts, ["", *VERDICTS])).any():
        raise InputError(
            f"{file.cite(frame[place], int(wrong.argmax()))}, is no verdict. Write normal or "
            "anomaly, or leave it blank."
        )
    given = verdicts != ""
    if not given.any():
        raise InputError(f"{file.request.name} has no verdict yet. Write normal or anomaly.")
    frame = unambiguous(file, frame[given].astype(object).map(unguarded), range(len(file.names)))
    anomalous = verdicts[given] == "anomaly"
    if isinstance(like, WordLists):
        return WordLists(file.request, iter([Words.of(_lists(file, frame))])), anomalous
    if (form := form_of(like)) and form.row:
        row, part = (like.place_of(name, "--reviewed") for name in (form.row, form.part))
        lines = [
            {row: f"reviewed {number}", part: word}
            for number, words in enumerate(_lists(file, frame), 1)
            for word in words or [""]
        ]
        rows = pd.DataFrame(lines, columns=range(len(like.names)), dtype=object)
    elif form:
        lists = {like.place_of(form.part, "--reviewed"): _lists(file, frame)}
        rows = pd.DataFrame(lists, columns=range(len(like.names)), dtype=object)
    else:
        rows = _columns(file, frame, like)
    return evolve(file, names=like.names, chunks=lambda _: [rows]), anomalous


def _lists(file: Grid, frame: pd.DataFrame) -> list[list[str]]:
    name = next((name for name in LISTS if name in file.names), LISTS[0])
    return list(csv.reader(map(as_text, frame[file.place_of(name, "--reviewed")])))


def _columns(file: Grid, frame: pd.DataFrame, like: Grid) -> pd.DataFrame:
    """A scored file may lack the label and the identifiers, so its reviewed rows may too."""
    names = Names(file.names)
    places = {place: names.find(heading(name)) for place, name in enumerate(like.names)}
    found = {place: frame[own] for place, own in places.items() if own is not None}
    missing = [like.names[place] for place in places if place not in found]
    if len(missing) > len(found):
        raise InputError(f"{file.request.name} lacks {listed(missing)} of {like.request.name}.")
    if missing := [name for name in missing if name != like.request.options.label]:
        file.request.context.note(f"{file.request.name} lacks {listed(missing)}: taken as blank.")
    return pd.DataFrame(found, columns=list(places), dtype=object)
