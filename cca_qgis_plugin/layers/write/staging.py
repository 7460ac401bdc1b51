"""Files are written beside their destinations, and take their places together at the end."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from ..locations import Location

_PATIENCE_SECONDS = 10


class Staging:
    def __init__(self) -> None:
        self._scratch: dict[Path, Path] = {}  # by the folder of destinations
        self._obsolete: list[Path] = []

    def folder(self, destination: Path) -> Path:
        """Whatever is written here arrives in `destination` under the same name."""
        destination = destination.resolve()
        if destination not in self._scratch:
            destination.mkdir(parents=True, exist_ok=True)
            scratch = Path(tempfile.mkdtemp(prefix=".cca-", dir=destination))
            self._scratch[destination] = scratch
            for part in ("new", "earlier"):
                (scratch / part).mkdir()
        return self._scratch[destination] / "new"

    def file(self, destination: Path, afresh: bool = False) -> Path:
        """Where to write a file. A database that exists starts as a copy of it, unless `afresh`."""
        destination = destination.resolve()
        staged = self.folder(destination.parent) / destination.name
        if _is_database(destination) and not (afresh or staged.exists()):
            _copy_database(destination, staged, durable=False)
        return staged

    def retire(self, path: Path) -> None:
        """Remove a part of an earlier output, such as its index, unless it is written again."""
        self._obsolete.append(path.resolve())

    def commit(self) -> None:
        """Put every file in its place or, if one fails, put back those that were."""
        moves = [
            (staged, folder / staged.name, scratch / "earlier" / staged.name)
            for folder, scratch in self._scratch.items()
            for staged in sorted((scratch / "new").iterdir())
        ]
        for staged, destination, earlier in moves:
            if not _is_database(destination):  # one that exists is rewritten from it
                _flush(staged)
            if staged != moves[-1][0]:  # nothing can fail after the last
                _keep(destination, earlier)
        done = []
        try:
            for staged, destination, earlier in moves:
                _put(staged, destination)
                done.append((earlier, destination))
        except BaseException:
            for earlier, destination in done:
                _undo(earlier, destination)
            raise
        for path in set(self._obsolete) - {destination for _, destination in done}:
            path.unlink(missing_ok=True)

    def close(self) -> None:
        for scratch in self._scratch.values():
            shutil.rmtree(scratch, ignore_errors=True)


def _is_database(path: Path) -> bool:
    return Location(path).in_database and path.is_file() and path.stat().st_size > 0


def _flush(path: Path) -> None:
    """Some file systems report a full disk only now."""
    with path.open("r+b") as file:
        os.fsync(file)


def _keep(path: Path, copy: Path) -> None:
    if _is_database(path):
        _copy_database(path, copy, durable=False)
    elif path.exists():
        shutil.copy2(path, copy)


def _put(source: Path, destination: Path) -> None:
    """A database is rewritten in one transaction, so that layers that have it open stay sound."""
    if _is_database(destination):
        _copy_database(source, destination)
        return
    if destination.exists():
        shutil.copymode(destination, source)
    source.replace(destination)


def _undo(earlier: Path, destination: Path) -> None:
    if earlier.exists():
        _put(earlier, destination)
    else:
        destination.unlink()


def _copy_database(source: Path, destination: Path, durable: bool = True) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS

    def give_up_if_locked(status: int, *_: int) -> None:
        if status in (5, 6) and time.monotonic() > deadline:  # SQLITE_BUSY, SQLITE_LOCKED
            raise sqlite3.OperationalError("database is locked")

    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(destination)) as new:
        if not durable:
            new.execute("PRAGMA synchronous = OFF")
        old.backup(new, progress=give_up_if_locked)
