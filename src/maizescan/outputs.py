"""Replace a report's files: all of them or none, and without losing what a person wrote in them."""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from maizescan.files import naming, put_in_place, unused_name, write_json
from maizescan.progress import say

EDITED = "edited"

Writer = Callable[[Path], None]


def publish(folder: Path, names: Sequence[str], writers: Mapping[str, Writer], ledger: Path) -> dict[str, str]:
    """Replace the files of these `names` in order. One with no writer is out of date, and goes.

    The `ledger` holds the digests of what we wrote, which tell the next run what a person has edited.
    They are also returned.
    """
    folder.mkdir(parents=True, exist_ok=True)
    # In the folder itself, since a writer may give paths from its own file.
    drafts, spares = ({name: folder / f".{kind}-{name}" for name in names} for kind in ("draft", "last"))
    with ExitStack() as tidy, ExitStack() as undo:
        for scratch in (*drafts.values(), *spares.values()):
            scratch.unlink(missing_ok=True)
            tidy.callback(scratch.unlink, missing_ok=True)
        for name, write in writers.items():
            with naming(folder / name, drafts[name]):
                write(drafts[name])
        digests = {name: _digest(drafts[name]) for name in writers}
        written = _read_ledger(ledger)

        kept = {}
        for name in (name for name in names if (folder / name).is_file()):
            with naming(folder / name, spares[name]):
                shutil.copy2(folder / name, spares[name])
                if _digest(spares[name]) not in written.get(name, "").split():
                    (folder / EDITED).mkdir(exist_ok=True)
                    kept[name] = unused_name(folder / EDITED / name)
                    undo.callback(kept[name].unlink, missing_ok=True)
                    shutil.copy2(spares[name], kept[name])

        # Until the last file is in place, both versions are ours: a power cut must not make them look edited.
        write_json(ledger, {name: f"{written.get(name, '')} {digests.get(name, '')}" for name in names})
        for name in names:
            if name in writers:
                put_in_place(drafts[name], folder / name)
            else:
                with naming(folder / name):
                    (folder / name).unlink(missing_ok=True)
            undo.callback(_restore, spares[name], folder / name, undo)
        undo.pop_all()
    write_json(ledger, digests)
    for name, copy in kept.items():
        say(f"{name} {'had' if name in written else 'may have'} been edited. That version is kept as {copy}.")
    return digests


def digests_in(folder: Path, names: Sequence[str]) -> dict[str, str]:
    """The same as `publish` returned, for as long as nobody touches the files."""
    return {name: _digest(folder / name) for name in names if (folder / name).is_file()}


def _restore(spare: Path, path: Path, undo: ExitStack) -> None:
    try:
        if spare.exists():
            spare.replace(path)
        else:
            path.unlink(missing_ok=True)
    except OSError:
        undo.pop_all()  # The copies of edited files may now be the only ones.
        raise


def _read_ledger(ledger: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, AttributeError):
        return {name: str(digests) for name, digests in json.loads(ledger.read_bytes()).items()}
    return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
