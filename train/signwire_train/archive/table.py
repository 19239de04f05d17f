"""Reads a CSV or Excel file into rows, by the meaning of its columns."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import openpyxl

from signwire_train.archive.files import check_size, read_text
from signwire_train.archive.labels import Skip, key_of, tidy
from signwire_train.refusal import Refusal

ENDINGS = (".csv", ".tsv", ".xlsx")
# The headings of each column, without case or punctuation. Of two that a file has, the earlier counts.
_HEADINGS = {
    "video": "videoclipname clipname clip path videopath file filename videofile videoid video videoname",
    "story": "story episode videoname",
    "spelling": "fingerspelling fingerspelledsequence fingerspelled fingerspelt charactersequence letters spelling",
    "word": "alignedtext alignedword targetlexicon lexicon word",
    "sign": "gloss sign",
    "sentence": "subtitle sentence english englishtranscription translation",
    "label": "label text",
    "kind": "kind type",
    "start": "start begin starttime begintime starts startseconds",
    "end": "end stop endtime ends endseconds",
    "start frame": "beginframe startframe firstframe",
    "end frame": "endframe lastframe",
    "signer": "signerid signer participant",
    "split": "split set subset",
    "language": "language",
}
_SEPARATORS = ",;\t|"
# A header is looked for this far down, under any title.
_HEADER_DEPTH = 20

Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by the keys of _HEADINGS, for the columns that the file has

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def read_table(path: Path) -> Iterator[Row | Skip]:
    found, workbook = False, path.suffix.lower() == ".xlsx"
    for lines in _sheets(path) if workbook else [_separated(read_text(path))]:
        for _, header in itertools.islice(lines, _HEADER_DEPTH):
            if columns := _columns(header):
                found = True
                yield from _rows(lines, header, columns, workbook)
                break
    if not found:
        raise Refusal("no row near its top is a header: it needs a column called video, and one such as label")


def _columns(header: list[str]) -> dict[str, int]:
    """Gives nothing for a row that is no header."""
    keys = [key_of(cell).lower() for cell in header]
    columns = {}
    for column, headings in _HEADINGS.items():
        if heading := next((heading for heading in headings.split() if heading in keys), None):
            columns[column] = keys.index(heading)
    if columns.get("story") == columns.get("video"):
        columns.pop("story", None)
    return columns if "video" in columns and len(columns) > 1 else {}


def _rows(lines: Lines, header: list[str], columns: dict[str, int], workbook: bool) -> Iterator[Row | Skip]:
    for column, at in columns.items():
        if sum(key_of(cell) == key_of(header[at]) for cell in header) > 1:
            raise Refusal(f"two columns are called {header[at]!r}: keep the one that holds the {column}")
    for edge in ("start", "end"):
        near = [cell for cell in header if key_of(cell).lower().startswith(edge)]
        if near and not {edge, f"{edge} frame"} & columns.keys():
            raise Refusal(f"the unit of {near[0]!r} is not known: call it {edge} for seconds, or {edge}_frame")
    for line, cells in lines:
        # Files that were joined end to end have the header again.
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]) and not workbook:
            yield Skip(line, "it has more cells than the header: put quotes round a cell that holds the separator")
        else:
            yield Row(line, {column: cells[at] if at < len(cells) else "" for column, at in columns.items()})


def _tidy(cells: Iterable[object]) -> list[str]:
    """A spreadsheet writes signer 12 or clip 12 as 12.0."""
    return [re.sub(r"^(\d+)\.00?$", r"\1", tidy("" if cell is None else str(cell))) for cell in cells]


def _separated(text: str) -> Lines:
    top = text.split("\n", _HEADER_DEPTH)[:_HEADER_DEPTH]

    def known(separator: str) -> int:
        return max(len(_columns(line.split(separator))) for line in top)

    separator = max(_SEPARATORS, key=known)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    line = 1
    try:
        for cells in reader:
            if any(cell.count("\n") > 1 and separator in cell for cell in cells):
                raise csv.Error("a quotation mark is not closed")
            yield line, _tidy(cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(f"line {line}: {error}") from error


def _sheets(path: Path) -> Iterator[Lines]:
    try:
        with zipfile.ZipFile(path) as packed:
            check_size(sum(part.file_size for part in packed.infolist()))
        workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise Refusal(f"it is not an Excel workbook: {error}") from error
    try:
        for sheet in workbook.worksheets:
            # Some programs state the wrong size.
            sheet.reset_dimensions()
            yield enumerate(map(_tidy, sheet.values), 1)
    finally:
        workbook.close()
