"""What the app passes on from one export to the next: deletions, new names, and which plant is which."""

import uuid

import pytest
from surveys import counts, export, record, table

from maizescan.errors import MaizescanError

JUNE_14 = ("Hill / North", "2026-06-14")
LATER = "2026-06-15T08:00:00Z"
either_order = pytest.mark.parametrize("order", [1, -1])


def current(number, kind, **changes):
    """A row of format 2."""
    new = {"format_version": 2, "plant_id": str(uuid.UUID(int=changes.pop("of", number))), "renamed": "", "deleted": ""}
    return record(number, kind, **new | {"app_visit_started": "2026-06-14T00:10:00+03:00"} | changes)


def deletion(number):
    row = current(number, None, deleted="yes", updated=LATER)
    kept = ("format_version", "record_id", "visit", "updated", "deleted", "kind")
    return {column: cell if column in kept else "" for column, cell in row.items()}


@pytest.fixture
def exports(tmp_path):
    return lambda *sheets: [export(tmp_path / f"{number}.zip", rows) for number, rows in enumerate(sheets)]


@either_order
def test_a_deleted_photo_and_its_correction_stay_deleted(survey, exports, out, order):
    older = [record(1, "healthy", correction="rust"), record(2, "healthy", plant=1, correction="rust")]
    zips = exports(
        [*older, record(3, "rust")], [current(2, "healthy", plant=1, updated=LATER), deletion(1), deletion(3)]
    )
    assert counts(survey(zips[0])) == {JUNE_14: (2, 2, 0)}
    finished = survey(zips[::order])
    assert [plant.finding.label for plant in finished.plants] == ["healthy"]
    assert any("deleted in the app: 2 photos" in notice for notice in finished.notices)
    assert table(out / "maizescan-labels.csv") == []


def test_an_export_of_deletions_alone_is_read(survey, exports):
    zips = exports([record(1, "rust"), record(2, "rust", visit="second")], [deletion(1)])
    assert counts(survey(zips)) == {JUNE_14: (1, 1, 0)}
    with pytest.raises(MaizescanError, match="no photos"):
        survey(zips[1])


@either_order
@pytest.mark.parametrize("row", [record, current])
def test_two_phones_that_go_on_with_one_visit_keep_their_plants_apart(survey, exports, order, row):
    first = [row(1, "rust"), row(2, "rust", plant=2)]
    second = [row(1, "rust"), row(3, "rust", plant=2, correction="healthy")]
    finished = survey(exports(first, second)[::order])
    found = {plant.first.plant: plant.finding.label for plant in finished.plants}
    assert found == {"1": "rust", "2a": "rust", "2b": "healthy"}


@either_order
def test_a_renamed_visit_has_its_last_names_in_every_export(survey, exports, order):
    renamed = [current(1, "rust", field="South", renamed=LATER)]
    other_phone = [current(1, "rust", correction="healthy", updated="2026-06-16T08:00:00Z"), current(2, "rust")]
    assert counts(survey(exports(renamed, other_phone)[::order])) == {("Hill / South", "2026-06-14"): (2, 1, 0)}


def test_a_correction_covers_no_later_leaf_and_a_visit_has_one_date(survey, exports):
    rows = [current(1, "healthy", correction="healthy"), current(2, "rust", plant=1, of=1)]
    finished = survey(exports([*rows, current(3, "rust", date="2026-06-28T10:00:00+03:00")]))
    assert [plant.finding.label == "healthy" for plant in finished.plants] == [False, False]
    assert list(counts(finished)) == [JUNE_14]


@pytest.mark.parametrize("changes", [{"deleted": "no"}, {"renamed": "today"}])
def test_an_unsound_cell_is_named(survey, exports, changes):
    with pytest.raises(MaizescanError, match=f"line 2: '{next(iter(changes))}' is"):
        survey(exports([current(1, "rust", **changes)]))
