import errno
import os
from pathlib import Path

import pytest

from maizescan import MaizescanError
from maizescan.files import replacing, write_text
from maizescan.outputs import publish

NAMES = ["new.csv", "gone.csv", "photos.csv", "incidence.csv", "report.html"]


def write(folder, text, without):
    writers = {name: lambda path: write_text(path, text) for name in NAMES if name != without}
    publish(folder, NAMES, writers, folder / ".state" / "ledger")


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file() and p.name != "ledger"}


@pytest.mark.parametrize("held", NAMES[1:])
def test_a_file_that_is_held_open_leaves_the_last_report_whole(tmp_path, monkeypatch, capsys, held):
    write(tmp_path, "old", without="new.csv")
    (tmp_path / "photos.csv").write_text("notes")
    before = files_in(tmp_path)

    def as_on_windows(real):
        def call(*paths):
            if tmp_path / held in map(Path, paths):
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[0]))
            return real(*paths)

        return call

    with monkeypatch.context() as patch, pytest.raises(MaizescanError, match=rf"[/\\]{held}: .* Close it"):
        patch.setattr(os, "replace", as_on_windows(os.replace))
        patch.setattr(os, "unlink", as_on_windows(os.unlink))
        write(tmp_path, "new", without="gone.csv")
    assert files_in(tmp_path) == before

    write(tmp_path, "new", without="gone.csv")
    assert files_in(tmp_path / "edited") == {"photos.csv": "notes"}
    assert capsys.readouterr().err.count("edited.") == 1


def test_after_a_power_cut_neither_version_is_called_edited(tmp_path):
    write(tmp_path, "old", without="")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):

        def replace(source, target, real=os.replace):
            if Path(target).name == "incidence.csv" or Path(source).name.startswith(".last"):
                raise SystemExit
            real(source, target)

        patch.setattr(os, "replace", replace)
        write(tmp_path, "new", without="")
    assert set(files_in(tmp_path).values()) == {"old", "new"}
    write(tmp_path, "newer", without="")
    assert files_in(tmp_path) == dict.fromkeys(NAMES, "newer")


def test_a_full_disk_names_the_file_and_not_its_draft(tmp_path):
    def fill(path):
        with replacing(path):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space") as raised:
        publish(tmp_path, NAMES, {"photos.csv": fill}, tmp_path / "ledger")
    assert raised.value.filename == str(tmp_path / "photos.csv")
    assert files_in(tmp_path) == {}
