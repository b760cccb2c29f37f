"""Which photos to show first. benchmarks/review.py measures what this order gains over a random one."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maizescan.server.review.answers import Answer, Answers

PLANNED = 200  # places that are chosen with care. The rest follow by doubt alone.
RANDOM_EVERY = 4  # Every fourth of those goes to the random sample.
MOST_COMPARED = 1200  # photos, each with each
MOST_REMEMBERED = 2000  # labelled photos that new ones should differ from
LEAST_DOUBT = 0.1  # A confident answer can be wrong, so a large group of them earns a look too.
SHARPNESS = 2.0

Rows = NDArray[np.intp]


class Order(NamedTuple):
    rows: list[int]  # of all photos
    drawn: list[int]  # the random sample: labelled, and still to label


def draw_order(photo_ids: Sequence[str]) -> Rows:
    """A random order that is the same on every run, since an id is a hash of the photo."""
    return np.argsort(photo_ids)


def doubt_in(answer: Answer) -> float:
    """From 0 to 1. An answer that was withheld for the photo's quality has a wide margin, and is in doubt too."""
    return max(1 - answer.margin, 0.5 * (answer.status == "unsure"))


def teaching_order(answers: Answers, is_labelled: NDArray[np.bool_], draw: Rows) -> Order:
    """Doubtful and varied photos first, with the next ones of the random `draw` among them. Labelled ones come last."""
    doubt = np.array([doubt_in(each.answer) for each in answers.seen])
    waiting = draw[~is_labelled[draw]]
    planned = min(PLANNED, len(waiting))
    random, others = np.split(waiting, [planned // RANDOM_EVERY or min(1, planned)])
    others_by_doubt = others[np.argsort(-doubt[others], kind="stable")]

    queue = random.tolist()
    if answers.features.size and len(others):
        # Half are there for their doubt, and half to stand for everything else.
        pool = np.union1d(others_by_doubt[: MOST_COMPARED // 2], others[: MOST_COMPARED // 2])
        labelled = draw[is_labelled[draw]][:MOST_REMEMBERED]
        picks = _covering(answers.features, doubt, pool, labelled, random, planned - len(random))
    else:
        picks = others_by_doubt[: planned - len(random)].tolist()
    rows = list(picks)
    for number, row in enumerate(queue):
        rows.insert(RANDOM_EVERY * (number + 1) - 1, row)
    rows += [*others_by_doubt[~np.isin(others_by_doubt, picks)].tolist(), *np.flatnonzero(is_labelled).tolist()]
    end = len(draw) if not len(others) else int(np.flatnonzero(draw == others[0])[0])
    return Order(rows, draw[:end].tolist())


def most_alike(features: NDArray[np.float16], row: int) -> list[int]:
    """All photos, from that one to the least like it."""
    likeness = (directions := _directions(features, features)) @ directions[row]
    likeness[row] = np.inf
    return np.argsort(-likeness, kind="stable").tolist()  # type: ignore[no-any-return]


def _covering(
    features: NDArray[np.float16], doubt: NDArray[np.float64], pool: Rows, labelled: Rows, random: Rows, count: int
) -> list[int]:
    """Greedy facility location: each pick is the photo most like the doubtful ones that nothing before it is like."""
    directions = _directions(features[pool], features[pool])

    def likeness_to(rows: Rows) -> NDArray[np.float32]:
        return np.asarray((_directions(features[rows], features[pool]) @ directions.T).clip(0) ** SHARPNESS)

    likeness, to_random = likeness_to(pool), likeness_to(random)
    weights, covered = doubt[pool] + LEAST_DOUBT, likeness_to(labelled).max(0, initial=0)

    def gain(index: int) -> float:
        return float(weights @ (likeness[index] - covered).clip(0))

    # Gains only shrink, so one that still leads after it is renewed is the greatest.
    heap, picks = [(-np.inf, index) for index in range(len(pool))], list[int]()
    while heap and len(picks) < count:
        index = heapq.heappop(heap)[1]
        if heap and (renewed := (-gain(index), index)) > heap[0]:
            heapq.heappush(heap, renewed)
            continue
        picks.append(int(pool[index]))
        covered = np.maximum(covered, likeness[index])
        passed = to_random[: len(picks) // (RANDOM_EVERY - 1)]  # The random ones that come before the next pick.
        covered = np.maximum(covered, passed.max(0, initial=0))
    return picks


def _directions(features: NDArray[np.float16], around: NDArray[np.float16]) -> NDArray[np.float32]:
    """From the middle of these photos, so that what they all share does not make them alike."""
    offsets = features.astype(np.float32) - around.mean(0, dtype=np.float32)
    return np.asarray(offsets / (np.linalg.norm(offsets, axis=1, keepdims=True) + 1e-9))
