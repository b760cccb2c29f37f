import os
from pathlib import Path

import pytest
from helpers import EXAMPLE, RELEASED

from maizescan.photos.find import find_photos


def found_among(root, names, content=b""):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return [Path(path).relative_to(root).as_posix() for path in find_photos(root)]


def test_natural_order_through_subfolders(tmp_path):
    names = ["IMG.jpg", "img_2.JPG", "IMG_10.heic", "plot 1.2/a.png", "plot 1.10/a.png"]
    assert found_among(tmp_path, reversed(names)) == names


def test_hidden_and_sidecar_files_are_ignored(tmp_path):
    ignored = ["._a.jpg", ".thumbnails/a.jpg", "__MACOSX/a.jpg", "@eaDir/a.jpg", "a.THM", "a.dng"]
    found_among(tmp_path, ["a.jpg.xmp", "a.aae", "Thumbs.db", "notes.txt"], b"text")
    assert found_among(tmp_path, ["a.jpg", *ignored], EXAMPLE.read_bytes()) == ["a.jpg"]


def test_a_raw_file_with_no_photo_beside_it_does_not_vanish(tmp_path):
    assert found_among(tmp_path, ["1.DNG", "1.jpg", "2.DNG"]) == ["1.jpg", "2.DNG"]


def test_a_raw_file_belongs_to_a_jpeg_with_a_longer_name(tmp_path):
    photos = ["IMG_3.CR2.jpg", "PXL_20260614_01.RAW-01.COVER.jpg", "PXL_20260614_02.MP.jpg"]
    raw = ["img_3.cr2", "PXL_20260614_01.RAW-02.ORIGINAL.dng", "PXL_20260614_02.dng", "PXL_20260614_03.dng"]
    assert found_among(tmp_path, photos + raw) == [*photos, raw[-1]]


def test_a_photo_is_found_without_a_photo_suffix(tmp_path):
    assert found_among(tmp_path, ["download", "leaf.dat"], EXAMPLE.read_bytes()) == ["download", "leaf.dat"]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")
def test_links_neither_loop_nor_double(tmp_path):
    (tmp_path / "plot").mkdir()
    (tmp_path / "plot" / "up").symlink_to(tmp_path)
    (tmp_path / "recent").symlink_to(tmp_path / "plot")
    assert found_among(tmp_path, ["plot/a.jpg"]) == ["plot/a.jpg"]


def test_a_folder_that_cannot_be_listed_does_not_vanish(tmp_path, monkeypatch):
    def scandir(folder, real=os.scandir):
        if folder.endswith("locked"):
            raise PermissionError
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    assert found_among(tmp_path, ["a.jpg", "locked/b.jpg"]) == ["a.jpg", "locked"]


def test_a_raw_file_is_paired_as_cameras_and_converters_name_it(tmp_path):
    photos = ["a.CR2.jpg", "B.JPG", "plot 1.2.jpg", "PXL_1.RAW-01.COVER.jpg", "PXL_2.MP.jpg"]
    paired, alone = ["a.CR2", "b.dng", "PXL_1.RAW-02.ORIGINAL.dng", "PXL_2.dng"], ["plot 1.3.dng", "PXL_3.dng"]
    assert set(found_among(tmp_path, [*photos, *paired, *alone])) == {*photos, *alone}


def test_a_runs_curves_are_not_a_photo():
    assert list(find_photos(RELEASED / "finished")) == []
