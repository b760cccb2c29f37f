import shutil

import pytest
from helpers import save, texture
from PIL import ExifTags, ImageDraw
from surveys import KINDS, exif, sheet

from maizescan import MaizescanError


def leaf(path, seed, kind="rust", *, size=96, second=None, **options):
    """Each seed is another leaf, shot at another moment."""
    image = texture(seed)
    ImageDraw.Draw(image).rectangle((80, 80, 96, 96), (20 + 40 * list(KINDS).index(kind), 40, 160))
    tags = exif(f"2026:06:14 09:00:{seed if second is None else second:02}")
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.SubsecTimeOriginal] = "25"
    return save(image.resize((size, size)), path, **{"exif": tags, "quality": 95} | options)


def counted(survey):
    return [photo.observation.path.name for photo in survey.photos]


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("IMG_0001-edited.jpg", {"seed": 9}),
        ("IMG_E0001.JPG", {"seed": 9}),
        ("IMG_0001 (1).jpg", {"seed": 1, "second": 9, "quality": 80}),
        ("Copy of IMG_0001.jpg", {"seed": 1, "second": 9, "size": 128}),
        ("best/for the report.jpg", {"seed": 1, "size": 80}),
        ("IMG-20260620-WA0003.jpg", {"seed": 1, "size": 80, "exif": b""}),
    ],
)
def test_an_edited_copy_is_not_a_second_plant(survey, tmp_path, name, how):
    for seed in (1, 2):
        leaf(tmp_path / f"farm/North/IMG_000{seed}.jpg", seed)
    leaf(tmp_path / "farm/North" / name, **how)
    for _ in range(2):  # The second time from the cache.
        finished = survey(tmp_path / "farm")
        assert counted(finished) == ["IMG_0001.jpg", "IMG_0002.jpg"]
        assert f"North/{name} (of IMG_0001.jpg)" in " ".join(finished.notices)


def test_other_leaves_under_the_names_or_the_moment_of_copies_all_count(survey, tmp_path):
    for seed, name in enumerate(["leaf", "leaf (1)", "leaf (2)", "other-edited"]):
        leaf(tmp_path / f"North/{name}.jpg", seed, second=0)
    assert len(survey(tmp_path / "North").plants) == 4


def test_a_crop_that_shows_a_disease_is_the_one_that_counts(survey, tmp_path):
    leaf(tmp_path / "North/a.jpg", 1, "healthy")
    leaf(tmp_path / "North/a-cropped.jpg", 2, "rust")
    assert counted(survey(tmp_path / "North")) == ["a-cropped.jpg"]


def test_the_same_file_counts_once_in_a_field_and_is_named_in_another(survey, tmp_path):
    original = leaf(tmp_path / "farm/North/a.jpg", 1)
    shutil.copyfile(original, original.with_name("b.jpg"))
    shutil.copyfile(original, leaf(tmp_path / "farm/South/c.jpg", 2))
    finished = survey(tmp_path / "farm")
    assert counted(finished) == ["a.jpg", "c.jpg"]
    assert "count in each: South/c.jpg (as North/a.jpg)" in " ".join(finished.notices)


def test_a_copy_does_not_become_a_plant_of_the_pattern(survey, tmp_path):
    shutil.copyfile(leaf(tmp_path / "trial/101/7.jpg", 1), tmp_path / "trial/101/7 - Copy.jpg")
    assert counted(survey(tmp_path / "trial", pattern="{plot}/{plant}")) == ["7.jpg"]


def test_a_persons_word_on_a_copy_holds(survey, tmp_path):
    def run(first, second):
        path = sheet(tmp_path, [{"kind": "rust", **first}, {"kind": "rust", **second}])
        shutil.copyfile(tmp_path / "photos/sheet-0.png", tmp_path / "photos/sheet-1.png")
        return survey(path)

    assert [plant.finding.label for plant in run({}, {"correction": "healthy"}).plants] == ["healthy"]
    numbered = run({"plant": 1}, {"plant": 2})
    assert len(numbered.plants) == 2
    assert "copies of another plant's photo" in " ".join(numbered.notices)
    with pytest.raises(MaizescanError, match="corrected differently"):
        run({"correction": "rust"}, {"correction": "healthy"})
