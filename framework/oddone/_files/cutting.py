"""Cuts plain lines into words without making a Python string for each. Importing loads numba."""

import numpy as np
from numpy.typing import NDArray

from oddone._files.words import Words
from oddone.contracts import IntArray
from oddone.jit import compiled

_LINE_FEED, _SPACE = ord("\n"), ord(" ")
_FIRST_SLOTS = 4096


def cut_lines(block: str, separator: str, after_id: str) -> Words:
    """The words of whole lines that hold no quotation mark. A space stands for any white space."""
    data = block.encode()
    characters, slots = np.frombuffer(data, np.uint8), _FIRST_SLOTS
    indptr, codes = np.zeros(data.count(b"\n") + 1, np.int64), np.empty(len(data), np.int32)
    while True:
        spans = np.empty((slots // 2, 2), np.int64)
        marks = ord(after_id or separator), ord(separator)
        count = _cut(characters, *marks, indptr, codes, spans, np.full(slots, -1, np.int32))
        if count >= 0:
            texts = [data[start:stop].decode() for start, stop in spans[:count].tolist()]
            return Words(indptr, codes[: indptr[-1]], texts)
        slots *= 16


@compiled
def _cut(
    characters: NDArray[np.uint8],
    after_first: int,
    separator: int,
    indptr: IntArray,
    codes: IntArray,
    spans: IntArray,
    slots: IntArray,
) -> int:
    """Fill `indptr`, `codes`, and `spans` with where each distinct word first stands.

    `slots` is a hash table of those words. Returns their number, or -1 if it is too small.
    """
    count = words = row = start = hashed = 0
    mark, mask = after_first, len(slots) - 1
    for stop in range(len(characters)):
        character = characters[stop]
        if character != mark and character != _LINE_FEED and (mark != _SPACE or character > _SPACE):
            hashed = (hashed + int(character)) * 0x9E3779B1 & 0xFFFFFFFF
            continue
        if stop > start or mark != _SPACE:
            slot = (hashed ^ hashed >> 15) & mask
            word = slots[slot]
            while word >= 0:
                first, at = spans[word, 0], 0
                if spans[word, 1] - first == stop - start:
                    while start + at < stop and characters[first + at] == characters[start + at]:
                        at += 1
                    if start + at == stop:
                        break
                slot = (slot + 1) & mask
                word = slots[slot]
            if word < 0:
                if count == len(spans):
                    return -1
                spans[count, 0], spans[count, 1] = start, stop
                slots[slot] = word = count
                count += 1
            codes[words] = word
            words, mark = words + 1, separator
        if character == _LINE_FEED:
            row, mark = row + 1, after_first
            indptr[row] = words
        start, hashed = stop + 1, 0
    return count
