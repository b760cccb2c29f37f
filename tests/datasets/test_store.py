import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from helpers import class_folders
from hypothesis import given, settings
from hypothesis import strategies as st
from surveys import as_csv, table

from maizescan import MaizescanError
from maizescan.datasets.load import load_samples
from maizescan.datasets.manifest import read_manifest
from maizescan.datasets.store import STORE_NAME, Entry, LabelStore, content_id


def entry(path, *labels, **details):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"the pixels of {path.name}")
    return Entry(photo_id=content_id(path), path=path, labels=labels, **details)


def said(folder):
    return {each.path.name: each.wording for each in LabelStore(folder).entries().values()}


def taught(data):
    return {sample.path.name: sample.label for sample in load_samples(data)}


@pytest.fixture
def store(tmp_path):
    store = LabelStore(tmp_path)
    store.set(
        [
            entry(tmp_path / "North/1.jpg", "rust", "tar_spot", severity_percent=12.5, random_sample=True, group="g1"),
            entry(tmp_path / "North/2.jpg", "healthy", model_answer="rust", model_confidence=0.93, model="maize 1e5"),
            entry(tmp_path / "North/3.jpg", "unsure"),
            entry(tmp_path / "North/4.jpg", "leave_out"),
            entry(tmp_path / "North/5.jpg", plant_labels=("rust",)),
        ]
    )
    return store


def test_only_what_a_photo_shows_is_taught_even_when_read_as_a_plain_manifest(store, tmp_path):
    expected = {"1.jpg": "rust|tar_spot", "2.jpg": "healthy"}
    assert taught(tmp_path) == taught(store.path) == expected
    assert {sample.path.name: sample.label for sample in read_manifest(store.path) if sample.labels} == expected
    assert [(each.setting, each.group) for each in load_samples(tmp_path)] == [("random sample", "g1"), ("picked", "")]


def test_reading_creates_nothing(tmp_path):
    assert not LabelStore(tmp_path).entries()
    assert not list(tmp_path.iterdir())


NAMES = st.text("ab =+@'\",;é", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(NAMES, NAMES, st.none() | st.floats(0, 100), st.booleans()), max_size=4))
@settings(max_examples=25, deadline=None, derandomize=True)
def test_what_is_set_is_read_back(rows):
    with tempfile.TemporaryDirectory() as folder:
        store = LabelStore(folder)
        store.set(
            entry(Path(folder, name), label, group=label, severity_percent=severity, random_sample=random)
            for name, label, severity, random in rows
        )
        assert LabelStore(folder).entries() == store.entries()
        assert len(store.entries()) == len({name for name, *_ in rows})
        assert not rows or all(cell[:1] not in ("=", "+", "@") for row in table(store.path) for cell in row.values())


def test_a_change_is_undone_and_redone_except_where_someone_has_labelled_since(store, tmp_path):
    before = said(tmp_path)
    photos = [tmp_path / f"North/{name}.jpg" for name in (1, 2, 9)]
    change = store.set(entry(photo, "smut") for photo in photos)
    LabelStore(tmp_path).set([entry(photos[1], "rust")])
    undone = store.undo(change)
    assert said(tmp_path) == before | {"2.jpg": "rust"}
    store.undo(undone)
    assert said(tmp_path) == before | {"1.jpg": "smut", "2.jpg": "rust", "9.jpg": "smut"}
    removed = store.remove([content_id(photos[0])])
    assert "1.jpg" not in said(tmp_path)
    store.undo(removed)
    assert store.entries()[content_id(photos[0])].group == "g1"


def test_one_faulty_label_saves_none(store, tmp_path):
    before = store.path.read_bytes()
    for faulty in ({"severity_percent": 101}, {"severity_percent": float("nan")}, {"plant_labels": ("a|b",)}):
        with pytest.raises(MaizescanError):
            store.set([entry(tmp_path / "8.jpg", "rust"), entry(tmp_path / "9.jpg", "rust", **faulty)])
    assert store.path.read_bytes() == before


def test_processes_that_share_a_store_lose_no_label(tmp_path):
    script = """if True:
        import sys, pathlib
        from maizescan.datasets.store import Entry, LabelStore
        store = LabelStore(sys.argv[1])
        print(flush=True)
        sys.stdin.read()
        for number in range(40):
            store.set([Entry(photo_id=f"other{number}", path=pathlib.Path("a"), labels=("rust",))])
    """
    store = LabelStore(tmp_path)
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        other.stdin.close()
        for number in range(40):
            store.set([Entry(photo_id=f"own{number}", path=Path("a"), labels=("rust",))])
    assert len(store.entries()) == 80


def test_a_spreadsheet_may_sort_it_respell_it_and_add_to_it(store, tmp_path):
    before = said(tmp_path)
    rows = [row | {"My note": f"note {number}"} for number, row in enumerate(table(store.path))]
    rows[2]["label"] = "smut"
    rows[1]["label"] = "Cannot tell"
    rows.append({"path": entry(tmp_path / "new.jpg").path.name, "label": "rust"})
    text = as_csv(rows[::-1]).replace(",", ";").replace("12.5", "12,5%").replace("0.93", "0,93").replace("yes", "TRUE")
    store.path.write_text(f"Our labels\r\n\r\n{text}", newline="")
    store.set([entry(tmp_path / "North/4.jpg", "rust")])
    assert said(tmp_path) == before | {"2.jpg": "unsure", "3.jpg": "smut", "4.jpg": "rust", "new.jpg": "rust"}
    assert [row["My note"] for row in table(store.path)] == ["", *(f"note {number}" for number in (4, 3, 2, 1, 0))]
    assert table(store.path)[-1]["random_sample"] == "yes"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: [rows[0] | {"path": rows[1]["path"]}, rows[1] | {"path": rows[0]["path"]}], "belong together"),
        (lambda rows: [rows[0] | {"format_version": 2}], "Upgrade maizescan"),
        (lambda rows: [rows[0], rows[0] | {"label": "healthy"}], "line 3: an earlier row"),
        (lambda rows: [rows[0] | {"severity_percent": "bad"}], "line 2: severity_percent is 'bad'"),
        (lambda rows: [{"path": "1.jpg", "label": "rust"}], "not a label store"),
    ],
)
def test_a_spoilt_or_foreign_file_is_refused_and_left_alone(store, tmp_path, spoil, message):
    store.path.write_text(as_csv(spoil(table(store.path))), newline="")
    before = store.path.read_bytes()
    with pytest.raises(MaizescanError, match=message):
        store.set([entry(tmp_path / "9.jpg", "rust")])
    assert store.path.read_bytes() == before


def test_moved_photos_are_found_again_and_a_replaced_one_is_not_taught(tmp_path):
    (tmp_path / "report").mkdir()
    store = LabelStore(tmp_path / "report")
    store.set(entry(tmp_path / f"farm/North/{number}.jpg", f"label{number}") for number in range(3))
    moved = (tmp_path / "farm/North").rename(tmp_path / "farm/Hill")
    (moved / "0.jpg").rename(moved / "renamed.jpg")
    (moved / "1.jpg").write_text("the pixels of 7.jpg")
    assert taught(store.path) == {"renamed.jpg": "label0", "2.jpg": "label2"}
    store.seen_at({content_id(moved / "2.jpg"): moved / "2.jpg"})
    assert table(store.path)[2]["path"] == "../farm/Hill/2.jpg"


def test_a_store_among_class_folders_corrects_them(tmp_path):
    class_folders(tmp_path, ("healthy", "red spot"), count=2)
    first, second, *_ = sorted((tmp_path / "healthy").iterdir())
    LabelStore(tmp_path).set([entry(first, "red_spot"), entry(second, "leave_out")])
    assert [sample.label for sample in load_samples(tmp_path)] == ["red_spot"] * 3
    assert len(load_samples(tmp_path / STORE_NAME)) == 1


def test_a_sheet_that_was_open_meanwhile_keeps_both_its_edits_and_the_labels_given_since(store, tmp_path):
    _, two, three, four, five = table(store.path)
    store.set([entry(tmp_path / "6.jpg", "rust"), entry(tmp_path / "North/2.jpg", "smut")])
    store.set([entry(tmp_path / "North/3.jpg", "rust")])
    store.remove([content_id(tmp_path / "North/4.jpg")])
    edited = [two | {"severity_percent": 5, "Note": "ask"}, three | {"label": "healthy"}, four, five]
    expected = {"2.jpg": "smut / severity: 5", "3.jpg": "healthy", "5.jpg": "plant: rust", "6.jpg": "rust"}
    for number in (7, 8):  # The person goes on labelling, and saves the sheet again.
        store.path.write_text(as_csv(edited), newline="")
        assert said(tmp_path) == expected
        store.set([entry(tmp_path / f"{number}.jpg", "healthy")])
        expected[f"{number}.jpg"] = "healthy"
        assert {Path(row["path"]).name: row["Note"] for row in table(store.path)} == dict.fromkeys(expected, "") | {
            "2.jpg": "ask"
        }


def test_deleting_the_newest_row_or_the_whole_store_is_taken_as_meant(store, tmp_path):
    store.set([entry(tmp_path / "6.jpg", "rust")])
    store.path.write_text(as_csv(table(store.path)[:-1]), newline="")
    assert len(said(tmp_path)) == 5
    store.path.unlink()
    store.set([entry(tmp_path / "7.jpg", "rust")])
    assert said(tmp_path) == {"7.jpg": "rust"}


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["rust", "smut", None])), max_size=6), st.data())
@settings(max_examples=25, deadline=None, derandomize=True)
def test_saving_any_earlier_revision_unedited_changes_nothing(steps, data):
    with tempfile.TemporaryDirectory() as folder:
        store = LabelStore(folder)
        store.set([entry(Path(folder, "0"), "healthy")])
        opened = [store.path.read_bytes()]
        for number, label in steps:
            each = entry(Path(folder, str(number)), label)
            store.set([each]) if label else store.remove([each.photo_id])
            opened.append(store.path.read_bytes())
            with Path(folder, f".{STORE_NAME}.history").open("ab") as history:
                history.write(b'\n["cut sho')
        latest = dict(store.entries())
        store.path.write_bytes(data.draw(st.sampled_from(opened)))
        assert store.entries() == latest
