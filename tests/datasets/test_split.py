from collections import Counter, defaultdict
from pathlib import Path

import pytest
from helpers import assert_refused, class_folders, maizescan, save
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from maizescan import MaizescanError
from maizescan.datasets.load import load_samples
from maizescan.datasets.sample import Sample
from maizescan.datasets.split import DEFAULT_SHARES, fold_numbers, ready_to_train, split_afresh

group_sizes = st.lists(st.lists(st.integers(1, 6), min_size=1, max_size=15), min_size=1, max_size=4)


def made_up(classes):
    return [
        Sample(Path(f"{label}/{group}/{shot}"), (str(label),), group=f"{label}/{group}")
        for label, sizes in enumerate(classes)
        for group, size in enumerate(sizes)
        for shot in range(size)
    ]


@given(group_sizes, st.integers(0, 99))
def test_groups_stay_whole_and_each_class_reaches_as_many_splits_as_it_can(classes, seed):
    split = split_afresh(made_up(classes), DEFAULT_SHARES, seed)
    assert [sample.path for sample in split] == [sample.path for sample in made_up(classes)]
    assert len({(sample.group, sample.split) for sample in split}) == sum(map(len, classes))
    for label, sizes in enumerate(classes):
        assert {s.split for s in split if s.label == str(label)} == set(["train", "val", "test"][: len(sizes)])


def test_shares_hold_for_each_class_and_the_seed_decides_the_rest():
    samples = made_up([[1] * 200, [1] * 20])
    counts = Counter((sample.label, sample.split) for sample in split_afresh(samples, DEFAULT_SHARES, 0))
    assert [counts[label, split] for label in "01" for split in DEFAULT_SHARES] == [140, 30, 30, 14, 3, 3]
    first, again, other = (split_afresh(samples, DEFAULT_SHARES, seed) for seed in (0, 0, 1))
    assert first == again != other


def test_folds_keep_groups_whole():
    samples = made_up([[3] * 6, [2] * 6])
    assert len(set(zip(fold_numbers(samples, 3, 0), (s.group for s in samples), strict=True))) == 12
    with pytest.raises(MaizescanError, match="7 folds need 7"):
        fold_numbers(samples, 7, 0)


def test_a_group_that_crosses_the_given_splits_is_not_trained_on():
    rows = [("a", "train"), ("a", "test"), ("b", "val"), ("c", "train")]
    samples = [Sample(Path(str(row)), ("rust",), split, group) for row, (group, split) in enumerate(rows)]
    assert ready_to_train(samples, 0) == samples[1:]
    with pytest.raises(MaizescanError, match="Every train photo has a copy"):
        ready_to_train(samples[:3], 0)


def test_copies_in_given_splits_are_grouped_and_do_not_leak(tmp_path):
    for seed, split in enumerate(("train", "val", "test")):
        class_folders(tmp_path / split, count=2, seed=seed)
    for original, copy in (("test/healthy/0.png", "leak.jpg"), ("train/healthy/0.png", "twin.jpg")):
        with Image.open(tmp_path / original) as image:
            save(ImageOps.flip(image), tmp_path / "train/healthy" / copy)
    groups = {s.path.relative_to(tmp_path).as_posix(): s.group for s in ready_to_train(load_samples(tmp_path), 0)}
    assert (len(groups), "train/healthy/leak.jpg" in groups) == (19, False)
    assert groups["train/healthy/twin.jpg"] == groups["train/healthy/0.png"]


def test_a_copy_does_not_leak_under_a_group_of_its_own(tmp_path):
    photos = sorted(class_folders(tmp_path, count=2).rglob("*.png"))
    samples = [Sample(path, ("rust",), ("train", "val")[n % 2], f"plant {n}") for n, path in enumerate(photos)]
    with Image.open(photos[1]) as image:
        save(image, tmp_path / "copy.jpg")
    leak = Sample(tmp_path / "copy.jpg", ("rust",), "train", "another plant")
    assert [sample.path for sample in ready_to_train([*samples, leak], 0, check_groups=True)] == photos


def test_val_is_taken_from_train_and_test_is_left_alone(tmp_path):
    class_folders(tmp_path / "train", count=7)
    class_folders(tmp_path / "test", count=2, seed=1)
    moves = Counter((s.path.parts[-3], s.split) for s in ready_to_train(load_samples(tmp_path), 0))
    assert moves == {("train", "train"): 18, ("train", "val"): 3, ("test", "test"): 6}


def test_the_command_keeps_altered_copies_together_and_overwrites_nothing(tmp_path):
    data = class_folders(tmp_path / "data", count=8)
    for photo in list(data.rglob("*.png")):
        with Image.open(photo) as image:
            save(ImageOps.mirror(image), photo.with_suffix(".jpg"))
    manifest = tmp_path / "split.csv"
    assert maizescan("dataset", "split", data, "--output", manifest).returncode == 0
    splits = defaultdict(set)
    for sample in load_samples(manifest):
        splits[sample.path.with_suffix("")].add(sample.split)
    assert [len(each) for each in splits.values()] == [1] * 24
    assert set.union(*splits.values()) == {"train", "val", "test"}
    assert_refused(maizescan("dataset", "split", data, "--output", manifest), "exists")
    assert_refused(maizescan("dataset", "split", manifest, "--output", manifest, "--overwrite"), "is the input")
