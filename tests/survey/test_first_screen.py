"""What the report tells someone who reads one screen, on a phone or on paper."""

import uuid

import pytest
from surveys import Page, exif, export, model_file, photo, record, sheet

from maizescan import Model
from maizescan.tables.dates import date_in_name


@pytest.fixture
def report(survey, tmp_path, out):
    """The words of the report on some rows, or on another input."""

    def report(given, **options):
        survey(sheet(tmp_path, given) if isinstance(given, list) else given, **{"severity": False, **options})
        return Page(out / "report.html").text

    return report


def plants(healthy, rust=0, **names):
    kinds = ["rust"] * rust + ["healthy"] * healthy
    return [{"kind": kind, "plant": number, "field": "North", **names} for number, kind in enumerate(kinds, 1)]


def test_the_headline_says_where_it_is_confirmed_and_where_only_possible(report):
    # A plant with many photos has many chances of a false alarm.
    south = [*plants(2, 1, field="South"), *plants(3, field="South") * 5]
    text = report([*plants(24, 6), *south])
    assert "Rust is confirmed in North, and possible in South." in text
    assert "Confirmed in North (20%). Possible in South (33%)." in text


def test_a_second_finding_has_a_mark_for_every_plant_that_is_counted(report, out):
    place = {"latitude": 1, "longitude": 36}
    text = report([*plants(0, 2, **place), {"kind": "maize_streak", "plant": 1, "field": "North", **place}])
    assert "Rust is confirmed on 2 of 2 plants" in text
    marks = (out / "report.html").read_text("utf-8").split('class="plants"')[1:]
    assert sorted(each.partition("/>")[0].count("M") for each in marks) == [1, 2]


def test_too_few_plants_is_said_once_with_how_many_would_do(report):
    text = report([*plants(3, 1), *plants(2, 1, field="South")])
    assert text.count("Too few plants were seen") == 1
    assert "plants a field would do" in text
    assert "\N{EN DASH}100%" not in text


def test_a_disease_that_has_gone_is_mentioned_and_each_plant_is_listed(report):
    text = report([*plants(4, 4, date="2026-06-01"), *plants(8, date="2026-06-15")])
    assert "Rust is no longer found. It was on 50% of plants on 1 Jun 2026." in text
    assert all(f"Plant {number} Healthy" in text for number in range(1, 9))


def test_a_field_that_was_last_seen_long_ago_has_its_date(report):
    text = report([*plants(2, 4, date="2026-06-01"), *plants(2, field="South", date="2026-07-15")])
    assert "67% in North, on 1 Jun 2026" in text


def test_no_photo_is_called_by_a_raw_id(report, tmp_path):
    assert "Plant 7" in (text := report(export(tmp_path / "visit.zip", [record(7, "rust")])))
    assert str(uuid.UUID(int=7)) not in text
    name = uuid.UUID(int=2**127)
    assert str(name) not in report(photo(tmp_path / f"North/{name}.png", "rust").parent)


def test_farmers_photos_of_five_days_are_counted_together(report, tmp_path):
    for day in range(5):
        for number, kind in enumerate(["healthy", "rust" if day < 4 else "healthy"]):
            photo(tmp_path / f"sent/IMG-2026061{day}-WA000{number}.png", kind)
    text = report(tmp_path / "sent", thresholds=10)
    assert "10 Jun to 14 Jun 2026" in text
    assert "Rust is confirmed on 4 of 10 photos." in text
    for of_a_field in ("likely ", "threshold", "separate visits", "no longer found"):
        assert of_a_field not in text


def test_a_photo_that_was_sent_on_later_does_not_push_a_visit_aside(report, tmp_path):
    for number in range(6):
        photo(tmp_path / f"North/{number}.jpg", "rust", exif=exif(f"2026:06:01 09:00:0{number}"), quality=95)
    photo(tmp_path / "North/IMG-20260620-WA0001.png", "healthy")
    assert "Rust is confirmed on 6 of 7 photos." in report(tmp_path / "North")


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("WhatsApp Image 2026-06-14 at 9.31.12 AM.jpeg", "2026-06-14"),
        ("photo_2026-06-14_09-31-12.jpg", "2026-06-14"),
        ("signal-2026-06-14-09-31-12-345.jpg", "2026-06-14"),
        ("IMG-20261314-WA0001.jpg", "None"),
        ("plot_2026-06-14.jpg", "None"),
    ],
)
def test_the_day_in_a_messengers_name(name, day):
    assert str(date_in_name(name)) == day


def test_a_trial_leads_with_its_ranking_map_and_overlays(report, out):
    rows = [
        {"kind": "rust", "lesions": share + block / 32 * (place + 1), "variety": name}
        | {"plot": f"{block}0{place}", "block": block, "row": block, "column": place}
        for block in (1, 2, 3)
        for place, (name, share) in enumerate({"Middling": 0.3, "Tough": 0.05, "Weak": 0.6}.items())
    ]
    text = report(rows, target="rust", severity=True)
    order = ("Tough has the least rust, and Weak the most.", "LSD", "Map of the plots", "Least affected 1. Tough")
    places = [text.index(words) for words in (*order, "Most affected 3. Weak", "Methods and limits")]
    assert places == sorted(places)
    assert "Too few plants" not in text
    assert (out / "report.html").read_text("utf-8").count('class="error"') == 3 * 3


def test_a_trial_says_why_it_shows_no_leaf(report, tmp_path, model):
    doubting = Model(model_file(tmp_path / "m.onnx", not_maize_label=None), severity_model=model.severity_model.path)
    rows = [{"kind": "rust", "lesions": share, "plot": share, "variety": share} for share in (0.25, 0.5)]
    assert "Most affected No photo is shown" in report(rows, model=doubting, target="rust", severity=True)


def test_a_trial_that_cannot_be_estimated_says_so(report):
    rows = [{"kind": "rust", "plot": name, "block": name, "variety": name} for name in "AB"]
    text = report(rows, target="rust")
    assert "The entries cannot be ranked for rust." in text
    assert "The blocks share too few varieties" in text
