"""Text in which each line is a list of words: a basket or a sequence, maybe after its id."""

import re
from collections.abc import Iterator

from oddone._files import limits
from oddone._files.fields import records, swallowing
from oddone._files.source import Dialect, Request
from oddone._files.text import Text, split_lines
from oddone._files.words import Words

_OTHER_SPACE = re.compile(r"[^\S\0-\x7f]")


def read_word_lines(text: Text, dialect: Dialect, request: Request) -> Iterator[Words]:
    start = 0
    for words in _chunks(text, dialect, request):
        yield words.with_ids(dialect.id_name, start) if dialect.after_id else words
        start += len(words)


def _chunks(text: Text, dialect: Dialect, request: Request) -> Iterator[Words]:
    from oddone._files.cutting import cut_lines

    blocks, line = text.blocks(dialect.skip), dialect.skip + 1
    spaced = dialect.separator == " "
    quoting = not spaced or '"' in text.head
    for block in blocks:
        if quoting and '"' in block:
            # A quoted word may run on past the block.
            while block.count('"') % 2 and len(block) < limits.LINE and (more := next(blocks, "")):
                block += more
            yield _quoted(split_lines(block), line, dialect, request)
            line += block.count("\n")
            continue
        if spaced and not block.isascii():
            block = _OTHER_SPACE.sub(" ", block)
        words = cut_lines(block, dialect.separator, dialect.after_id)
        line += len(words)
        yield words


def _quoted(lines: list[str], first: int, dialect: Dialect, request: Request) -> Words:
    rows = []
    for line, row in records(lines, dialect.after_id or dialect.separator, first, request):
        if breaks := "".join(row).count("\n"):
            raise swallowing(line, breaks + 1, request)
        listed = dialect.after_id and len(row) == 2
        rows.append([row[0], *row[1].split(dialect.separator)] if listed else row)
    return Words.of(rows)
