"""Give each photo a split: stratified by class, with groups and near-duplicates kept together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from maizescan.datasets.duplicates import Duplicate, find_duplicates
from maizescan.datasets.exports import roboflow_group
from maizescan.datasets.sample import SPLITS, Sample, in_split
from maizescan.errors import MaizescanError, some_of
from maizescan.progress import say

DEFAULT_SHARES = {"train": 0.7, "val": 0.15, "test": 0.15}


def grouped(samples: Sequence[Sample], duplicates: Iterable[Duplicate]) -> list[Sample]:
    """Merge the groups of each pair of photos, and name every group."""
    first_of: dict[str, int] = {}
    links = [(index, first_of.setdefault(sample.unit, index)) for index, sample in enumerate(samples)]
    edges = np.array([*links, *((pair.first, pair.second) for pair in duplicates)], dtype=int).reshape(-1, 2).T
    _, groups = connected_components(coo_array((np.ones(edges.shape[1]), edges), shape=(len(samples),) * 2))
    return [replace(sample, group=f"g{group + 1}") for sample, group in zip(samples, groups, strict=True)]


def with_duplicates_grouped(samples: Sequence[Sample]) -> list[Sample]:
    return grouped(samples, find_duplicates([sample.path for sample in samples]))


def split_afresh(samples: Sequence[Sample], shares: Mapping[str, float], seed: int) -> list[Sample]:
    """Deal whole groups to the splits, each to the one that is furthest short of its classes.

    scikit-learn's group splitters make only equal folds, and may leave a small class out of `train`.
    """
    members: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sample in samples:
        members[sample.unit][sample.label] += 1
    totals = Counter(sample.label for sample in samples)
    dealt: dict[str, Counter[str]] = {split: Counter() for split, share in shares.items() if share}

    def need(split: str, group: Counter[str]) -> float:
        # A class must be in train, and then in each other split, before proportions count.
        lacking = any(not dealt[split][label] for label in group) * (len(SPLITS) - SPLITS.index(split))
        filled = [(dealt[split][label] + group[label] / 2) / (shares[split] * totals[label]) for label in group]
        return 1e6 * lacking - float(np.average(filled, weights=list(group.values())))

    units = list(members)
    np.random.default_rng(seed).shuffle(units)
    largest = min(shares[split] for split in dealt) * min(totals.values(), default=0) / 2
    units.sort(key=lambda unit: -max(members[unit].total(), largest))  # Unwieldy groups first.
    splits = {}
    for unit in units:
        needs = {split: need(split, members[unit]) for split in dealt}
        # Unlabelled photos can score nothing, so they only ever serve for training.
        splits[unit] = "train" if set(members[unit]) == {""} else max(needs, key=needs.__getitem__)
        dealt[splits[unit]] += members[unit]
    return [replace(sample, split=splits[sample.unit]) for sample in samples]


def with_groups(samples: Sequence[Sample]) -> list[Sample]:
    """Group the copies, unless a manifest has put every photo in a group already."""
    if all(sample.group not in ("", roboflow_group(sample)) for sample in samples):
        return list(samples)
    return with_duplicates_grouped(samples)


def ready_to_train(samples: Sequence[Sample], seed: int, *, check_groups: bool = False) -> list[Sample]:
    """Keep the splits that were given, and make those that training needs."""
    if not any(sample.split for sample in samples):
        samples = split_afresh(with_duplicates_grouped(samples), DEFAULT_SHARES, seed)
        say("The data has no splits: made train, val and test (70:15:15), with near-duplicates kept together.")
        return samples
    if loose := [sample.path for sample in samples if not sample.split and sample.labels]:
        raise MaizescanError(f"Some photos have a split and these have none: {some_of(loose, limit=3)}.")
    samples = [replace(sample, split=sample.split or "train") for sample in samples]
    samples = _without_leaks(with_duplicates_grouped(samples) if check_groups else with_groups(samples))
    if not in_split(samples, "val"):
        say("The data has no val split: took 15% of train for it.")
        return with_val_from_train(samples, seed)
    return samples


def with_val_from_train(samples: Sequence[Sample], seed: int) -> list[Sample]:
    rest = [sample for sample in samples if sample.split != "train"]
    return [*split_afresh(in_split(samples, "train"), {"train": 0.85, "val": 0.15}, seed), *rest]


def _without_leaks(samples: Sequence[Sample]) -> list[Sample]:
    """A group that crosses splits stays only in the last of them, so `test` is never touched."""
    last: dict[str, str] = {}
    for sample in samples:
        last[sample.unit] = max(sample.split, last.get(sample.unit, sample.split), key=SPLITS.index)
    kept = [sample for sample in samples if sample.split == last[sample.unit]]
    if leaks := [sample.path for sample in samples if sample.split != last[sample.unit]]:
        if not in_split(kept, "train"):
            raise MaizescanError(
                "Every train photo has a copy, or a member of its group, in val or test. "
                "`maizescan dataset split` makes a sound split."
            )
        say(f"Left out {len(leaks)} photos with a copy or group member in a later split: {some_of(leaks, limit=3)}.")
    return kept


def fold_numbers(samples: Sequence[Sample], folds: int, seed: int) -> list[int]:
    """For each photo, the fold that holds it out."""
    units = [sample.unit for sample in samples]
    groups_per_class = Counter(label for label, _ in {(sample.label, sample.unit) for sample in samples})
    if small := [label for label, groups in groups_per_class.items() if groups < folds]:
        raise MaizescanError(f"{folds} folds need {folds} different photos of each class: {some_of(small)}.")
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    numbers = np.zeros(len(samples), dtype=int)
    for fold, (_, held_out) in enumerate(splitter.split(units, [sample.label for sample in samples], units)):
        numbers[held_out] = fold
    return list(numbers.tolist())
