import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from surveys import INFO, KINDS, LABELS, MEASURED, counts, sheet, table

from maizescan.diagnosis import Condition, Diagnosis
from maizescan.survey.corrections import corrected
from maizescan.survey.inputs.observation import Observation
from maizescan.survey.photos import SurveyPhoto
from maizescan.survey.plants import group_plants
from maizescan.survey.statistics.disease_progress import audpc, audps
from maizescan.survey.statistics.error_rates import ModelError
from maizescan.survey.statistics.incidence import field_incidence
from maizescan.survey.statistics.proportions import design_effect, most_behind, wilson

UNMEASURED = replace(INFO, measured_answers={})


@cache
def diagnosis(kind):
    chances, status, reason_code = KINDS[kind]
    label = LABELS[np.argmax(chances)] if status == "diagnosed" else None
    return Diagnosis(
        **{"path": None, "model": "", "status": status, "label": label, "reason_code": reason_code},
        confidence=max(chances),
        probabilities=dict(zip(LABELS, chances, strict=True)),
        conditions=[Condition(label, max(chances))] if label not in (None, "healthy") else [],
    )


def rust_in(plants, info=INFO, *, checked=False, stop_size=None, threshold=None):
    """Each plant is the kinds of its photos. `checked`: a person set those labels."""
    photos = []
    for number, kinds in enumerate(plants):
        stop = str(number // stop_size) if stop_size else ""
        where = Observation(name="", path=None, source="", plant=str(number), stop=stop)
        for kind in kinds:
            labels = (kind,) if checked else ()
            finding = corrected(diagnosis(kind), labels, info)
            photos.append(SurveyPhoto(observation=where, by_model=diagnosis(kind), finding=finding, correction=labels))
    thresholds = {"rust": threshold} if threshold else {}
    (row,) = field_incidence(group_plants(photos, info), {"rust": False}, ModelError(info), thresholds)
    return row


def field(**numbers):
    return [[kind] for kind, number in numbers.items() for _ in range(number)]


def test_ten_of_fifty_is_the_published_interval():
    row = rust_in(field(rust=10, healthy=40))
    assert (row.tally.percent, round(row.tally.wilson_low), round(row.tally.wilson_high)) == (20, 11, 33)
    assert row.low < row.tally.wilson_low < row.tally.wilson_high < row.high


def test_the_published_areas():
    assert (audpc([14, 21, 28], [40, 80, 90]), audps([14, 21, 28], [40, 80, 90])) == (1015, 1470)


@given(st.dictionaries(st.integers(0, 120), st.floats(0, 100), min_size=2))
def test_the_area_is_scipys_at_uneven_dates(curve):
    days, values = zip(*sorted(curve.items()), strict=True)
    assert audpc(days, values) == pytest.approx(integrate.trapezoid(values, days))


@pytest.mark.parametrize("options", [{"info": UNMEASURED}, {"checked": True}])
def test_with_no_error_to_allow_for_the_interval_is_wilsons(options):
    row = rust_in(field(rust=7, healthy=23), **options)
    expected = stats.binomtest(7, 30).proportion_ci(method="wilson")
    assert (row.low, row.high) == pytest.approx((100 * expected.low, 100 * expected.high))
    assert row.allows_for_model_error == ("checked" in options)


def test_unsure_plants_are_neither_healthy_nor_sick():
    row = rust_in(field(rust=10, healthy=10, unsure=30))
    assert (row.tally.plants, row.tally.affected, row.tally.unsure, row.tally.percent) == (50, 10, 30, 50)
    assert row.unusually_unsure
    assert row.low < 20
    assert row.high > 80


def test_nothing_is_claimed_of_a_field_that_is_all_unsure():
    row = rust_in(field(unsure=20), threshold=10)
    assert (row.tally.percent, row.low, row.high, row.verdict) == (None, 0, 100, "unclear")


def test_six_photos_a_plant_do_not_make_an_outbreak():
    faint = [["healthy"] * 5 + ["faint rust"]] * 10
    sure = [["healthy"] * 5 + ["rust"]] * 8
    row = rust_in([*faint, *sure, *[["healthy"] * 6] * 182])
    assert (row.tally.affected, row.tally.unsure, row.low) == (8, 10, 0)


def test_photos_that_agree_are_stronger_evidence_than_lone_ones():
    clean = [["healthy"] * 6] * 80
    assert rust_in([["rust"] * 6] * 20 + clean).low > 10 > rust_in([["rust"] + ["healthy"] * 5] * 20 + clean).low


def test_a_look_alike_does_not_rule_out_what_the_model_is_unsure_of():
    rarely_named = replace(INFO, measured_answers=MEASURED | {"rust": {"unsure": 5}})
    assert rust_in([["maize_streak"] * 2 + ["unsure"] * 4] * 50 + field(healthy=50), rarely_named).high > 50


def test_clusters_widen_the_interval():
    plants = field(rust=20, healthy=80)
    clustered, scattered = rust_in(plants, stop_size=10), rust_in(plants)
    assert clustered.design_effect == pytest.approx(stats.sem([1, 1, *[0] * 8]) ** 2 / (0.2 * 0.8 / 100))
    assert clustered.low < scattered.low < scattered.high < clustered.high
    assert design_effect("ab", "aabb") == 1


def test_the_limit_of_a_ratio_agrees_with_simulation():
    seen, rate = (
        stats.beta(hits + 0.5, total - hits + 0.5).rvs(100_000, 1 + hits) for hits, total in [(40, 200), (80, 100)]
    )
    assert most_behind(wilson(40, 200), wilson(80, 100)) == pytest.approx(np.quantile(seen / rate, 0.975), abs=0.005)


@pytest.mark.parametrize(("threshold", "verdict"), [(5, "above"), (20, "unclear"), (80, "below")])
def test_only_the_whole_interval_passes_a_threshold(threshold, verdict):
    assert rust_in(field(rust=10, healthy=40), threshold=threshold).verdict == verdict


@pytest.mark.parametrize("truth", [0, 5, 20, 50])
@pytest.mark.parametrize("photos", [1, 3])
def test_the_interval_covers_the_truth_despite_the_models_errors(truth, photos):
    chance = random.Random(truth)

    def plant():
        answers = MEASURED["rust" if chance.random() < truth / 100 else "healthy"]
        return chance.choices(list(answers), list(answers.values()), k=photos)

    rows = [rust_in([plant() for _ in range(60)]) for _ in range(60)]
    assert np.mean([row.low <= truth <= row.high for row in rows]) >= 0.9
    assert np.mean([row.high - row.low for row in rows]) < 20 + truth


@given(st.lists(st.lists(st.sampled_from(list(KINDS)[:-1]), min_size=1, max_size=7), min_size=1, max_size=15))
def test_the_limits_are_always_in_order(plants):
    row = rust_in(plants, stop_size=4)
    tally = row.tally
    middle = [tally.wilson_low, tally.percent, tally.wilson_high] if tally.decided else []
    limits = [round(limit, 9) for limit in (0, row.low, *middle, row.high, 100)]
    assert limits == sorted(limits)
    assert tally.affected + tally.unsure <= tally.plants == len(plants)


def plot_rows(plot, variety, affected_by_date, plants=10):
    return [
        {"kind": "rust" if plant < affected else "healthy", "plot": plot, "variety": variety, "date": date}
        for date, affected in affected_by_date.items()
        for plant in range(plants)
    ]


def test_a_trial_from_sheet_to_areas_and_variety_means(survey, tmp_path, out):
    first, second, third = "2026-06-14", "2026-06-21", "2026-06-28"
    rows = [
        *plot_rows("1", "A", {first: 4, second: 8, third: 9}),
        *plot_rows("2", "A", {first: 2, third: 4}),
        *plot_rows("3", "A", {first: 1, second: 1}),
        *plot_rows("4", "B", {first: 0, second: 0, third: 1}),
    ]
    leaf_percent = survey(sheet(tmp_path, rows)).photos[0].lesion_percent
    assert leaf_percent == pytest.approx(25, abs=1)
    plots = {
        row["plot"]: row for row in table(out / "plots.csv") if row["condition"] == "rust" and row["days_incidence"]
    }
    assert [float(plots["1"][f"{area}_incidence"]) for area in ("audpc", "audps")] == [1015, 1470]
    assert float(plots["1"]["audpc_severity"]) == pytest.approx(1015 * leaf_percent / 100, abs=1e-3)
    assert [plots[plot]["missed_dates_incidence"] for plot in "1234"] == ["", second, third, ""]

    means = {
        (row["variety"], row["measure"], row["date"]): row
        for row in table(out / "varieties.csv")
        if row["condition"] == "rust"
    }
    # Plot 3 lacks the last date, so its area is too small to compare.
    area = means["A", "audpc_incidence", third]
    assert (area["plots"], float(area["mean"])) == ("2", np.mean([1015, 420]))
    assert float(area["standard_error"]) == pytest.approx(stats.sem([1015, 420]))
    assert float(means["A", "incidence", first]["standard_error"]) == pytest.approx(stats.sem([40, 20, 10]), abs=1e-3)
    assert means["B", "incidence", third]["standard_error"] == ""


def test_fields_are_the_replicates_where_each_has_one_variety(survey, tmp_path):
    visits = [("East", "rust", "2026-06-01"), ("West", "healthy", "2026-06-03")]
    rows = [{"kind": kind, "field": field, "variety": "A", "date": date} for field, kind, date in visits]
    means = survey(sheet(tmp_path, rows)).varieties
    (mean,) = (each for each in means if (each.condition, each.measure) == ("rust", "incidence"))
    assert (mean.field, mean.plots, mean.mean, mean.standard_error) == (None, 2, 50, pytest.approx(50))


def test_severity_is_a_mean_over_plants_and_never_invented(survey, tmp_path):
    rows = [
        *({"kind": "rust", "lesions": 0.5, "plant": 1}, {"kind": "healthy", "plant": 1}),
        *({"kind": "healthy", "plant": 2}, {"kind": "maize_streak", "plant": 3}, {"kind": "unsure", "plant": 4}),
        {"kind": "rust", "plant": 5, "correction": "maize streak"},
    ]
    finished = survey(sheet(tmp_path, rows))
    rust, streak = (row.tally for row in finished.incidence)
    assert counts(finished) == {("Unnamed field", "None"): (5, 1, 1)}
    assert (rust.severity_of_affected, rust.severity) == (25, 25 / 4)
    assert (streak.affected, streak.severity, finished.photos[-1].finding.severity_percent) == (2, None, None)
