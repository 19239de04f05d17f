"""Brings label files into an archive. A file that cannot be read costs no other."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from signwire_train.archive import table
from signwire_train.archive.clip_rows import read_clip_rows, task_folder
from signwire_train.archive.corrections import read_correction
from signwire_train.archive.elan import read_elan
from signwire_train.archive.files import VIDEO_ENDINGS, Videos, read_text, stem_of, walk
from signwire_train.archive.labels import MARKED, Label, Skip, checked, tidy
from signwire_train.archive.sentences import sentences_of
from signwire_train.archive.store import Archive
from signwire_train.archive.subtitles import Cue, read_cues
from signwire_train.pose_cache import WHOLE_PICTURE
from signwire_train.refusal import Refusal

_SUBTITLES = (".srt", ".vtt")
_ENDINGS = (*_SUBTITLES, ".eaf", *table.ENDINGS, ".json")
GIVEN = "given"


@dataclass(frozen=True)
class Options:
    videos: Path | None = None
    kind: str = ""
    signer: str = ""
    signers: Path | None = None
    # By a tier's name in lower case.
    tiers: dict[str, str] = field(default_factory=dict)
    region: str | None = None
    lag: float | None = None
    # Some spellings have no label, so that what lies between the labels teaches nothing.
    partial: bool = False


class Importer:
    def __init__(self, archive: Archive, options: Options) -> None:
        self._archive, self._options = archive, options
        self._videos_under = functools.lru_cache(maxsize=4)(Videos)
        self._signers = _read_signers(options.signers) if options.signers else {}
        # The files that gave no label, each with the cause.
        self.refused: list[str] = []

    def bring_in(self, sources: Sequence[Path]) -> None:
        for source in sources:
            if source.is_dir():
                self._folder(source.resolve())
            elif source.suffix.lower() in VIDEO_ENDINGS and source.exists():
                beside = [path for path in sorted(source.parent.iterdir()) if _subtitles(path, source)]
                for path in beside:
                    self._file(path.resolve())
                if not beside:
                    self.refused.append(f"{source}: there is no SRT or VTT file of the same name beside it")
            else:
                self._file(source.resolve())

    def _folder(self, folder: Path) -> None:
        kinds = set()
        listing = self._options.signers and self._options.signers.resolve()
        for path in walk(folder):
            ending = path.suffix.lower()
            wanted = ending in _ENDINGS and (ending != ".json" or path.with_suffix(".npy").exists())
            if wanted and path != listing and self._archive.folder not in path.parents:
                kinds.add(ending)
                self._file(path, folder)
        if not kinds:
            self.refused.append(f"{folder}: it holds no subtitles, ELAN files, tables or corrections")
        elif kinds <= set(_SUBTITLES):
            videos = (path for path in walk(folder) if path.suffix.lower() in VIDEO_ENDINGS)
            known = "SELECT 1 FROM labels WHERE video = ?"
            bare = [path for path in videos if not self._archive.value(known, str(path.resolve()))]
            self._archive.replace(
                str(folder), [Skip(0, f"{path.relative_to(folder)} has no subtitles") for path in bare]
            )

    def _file(self, path: Path, within: Path | None = None) -> None:
        """A file that is refused keeps what it gave before."""
        options, is_table = self._options, path.suffix.lower() in table.ENDINGS
        videos = self._videos_under(options.videos or (task_folder(path) if is_table else within or path.parent))
        # A table lists clips of one signer, and in a broadcast the tracker has to find them.
        region = WHOLE_PICTURE if is_table else ""
        try:
            count = self._archive.replace(str(path), self._completed(self._read(path, videos)), region)
        except (Refusal, OSError) as refusal:
            cause = refusal.strerror if isinstance(refusal, OSError) else refusal
            self.refused.append(f"{path}: {cause}")
            with self._archive.db as db:
                db.execute("DELETE FROM skipped WHERE source = ? AND line = 0", (str(path),))
                self._archive.skip(str(path), Skip(0, str(cause)))
            return
        if not count:
            self.refused.append(f"{path}: none of its rows could be used")
        with self._archive.db as db:
            if options.region is not None:
                own = "SELECT video FROM labels WHERE source = ?"
                db.execute(f"UPDATE videos SET region = ? WHERE path IN ({own})", (options.region, str(path)))
            lag = (options.lag, None if options.lag is None else GIVEN, str(path))
            spoken = "SELECT video FROM labels WHERE source = ? AND spoken"
            db.execute(f"UPDATE videos SET lag = ?, lag_basis = ? WHERE path IN ({spoken})", lag)

    def _read(self, path: Path, videos: Videos) -> Iterator[Label | Skip]:
        ending = path.suffix.lower()
        if ending in _SUBTITLES:
            cues = list(read_cues(read_text(path)))
            # In news.en.srt, the language is no part of the video's name.
            video = videos.find(path.stem, path.parent, Path(path.stem).stem)
            yield from (cue for cue in cues if isinstance(cue, Skip))
            yield from sentences_of((cue for cue in cues if isinstance(cue, Cue)), video)
        elif ending == ".eaf":
            yield from read_elan(path, videos, self._options.tiers, self._options.signer)
        elif ending == ".json":
            yield read_correction(path)
        elif ending in (*table.ENDINGS, ".txt"):
            yield from read_clip_rows(path, videos, self._options.kind)
        else:
            path.stat()
            raise Refusal(f"its name ends in none of {', '.join(_ENDINGS)}")

    def _completed(self, found: Iterator[Label | Skip]) -> Iterator[Label | Skip]:
        for item in found:
            if isinstance(item, Skip):
                yield item
            elif item.kind != MARKED or not self._options.partial:
                signer = item.signer or self._signers.get(stem_of(item.video.name)) or self._options.signer
                try:
                    # One person must not land in two splits for a capital letter.
                    yield checked(replace(item, signer=tidy(signer).casefold()))
                except Refusal as refusal:
                    yield Skip(item.line, str(refusal))


def _subtitles(path: Path, video: Path) -> bool:
    return path.suffix.lower() in _SUBTITLES and video.stem in (path.stem, Path(path.stem).stem)


def _read_signers(path: Path) -> dict[str, str]:
    signers: dict[str, str] = {}
    try:
        for row in table.read_table(path):
            if isinstance(row, Skip):
                raise Refusal(f"line {row.line}: {row.reason}")
            if "signer" not in row.cells:
                raise Refusal("it needs columns called video and signer")
            signer = row["signer"].casefold()
            if signer and signers.setdefault(stem_of(row["video"]), signer) != signer:
                raise Refusal(f"line {row.line} gives {row['video']!r:.80} a second signer")
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    return signers
