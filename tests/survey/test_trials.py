"""`--target`, the lesion share of plots, and the ranking as it reaches the tables."""

import re

import pytest
from helpers import maizescan
from surveys import counts, sheet, table

from maizescan import MaizescanError

FIRST, SECOND = "2026-06-01", "2026-06-15"


def plot(*leaves, **names):
    """Each leaf is what the classifier calls it, and how many eighths of it are lesion."""
    return [{"kind": kind, "lesions": eighths / 8, "plot": 1, **names} for kind, eighths in leaves]


def figures(out, condition="rust"):
    (row,) = (row for row in table(out / "plots.csv") if row["condition"] == condition)
    return tuple(float(row[column]) if row[column] else None for column in ("severity", "lesion_percent"))


def trial_rows(eighths, dates=(SECOND,), without=()):
    """Each entry in three blocks. The second block reads an eighth higher, and the third has some error."""
    return [
        row
        for date in dates
        for block in range(3)
        for place, (variety, level) in enumerate(eighths.items())
        if (block, variety) not in without
        for row in plot(
            ("rust", (level + (block == 1) + (block == 2) * (place % 2) / 2) / (2 if date == FIRST else 1)),
            **{"plot": f"{block + 1}0{place + 1}", "block": block + 1, "variety": variety, "date": date},
        )
    ]


def test_every_leaf_counts_toward_the_target_whatever_it_is_called(survey, tmp_path, out):
    finished = survey(
        sheet(tmp_path, plot(("healthy", 0), ("unsure", 4), ("rust", 1), ("maize_streak", 3))), target="Rust"
    )
    assert figures(out) == (pytest.approx(25, abs=1),) * 2
    assert counts(finished) == {("Unnamed field", "None"): (4, 3, 0)}
    assert [row["flag"] for row in table(out / "photos.csv")] == ["", "", "", "other_condition"]
    assert finished.needing_a_look == finished.flagged == finished.photos[3:]


@pytest.mark.parametrize(("correction", "severity"), [("maize streak", 25), ("rust", 37.5), ("leave out", 50)])
def test_only_a_person_takes_lesions_from_the_target(survey, tmp_path, out, correction, severity):
    rows = [*plot(("rust", 4)), *plot(("maize_streak", 2), correction=correction)]
    assert survey(sheet(tmp_path, rows), target="rust").flagged == []
    assert figures(out)[0] == pytest.approx(severity, abs=1)


def test_with_no_target_unnamed_lesions_are_never_a_zero(survey, tmp_path, out):
    survey(sheet(tmp_path, plot(("healthy", 0), ("unsure", 4))))
    assert figures(out) == (None, pytest.approx(25, abs=1))


def test_a_sick_leaf_whose_lesions_are_not_found_is_never_a_zero(survey, tmp_path, out):
    finished = survey(sheet(tmp_path, plot(("healthy", 0), ("rust", 0))), target="rust")
    assert figures(out) == (None, None)
    assert [photo.flag for photo in finished.photos] == [None, "not_measured"]

    survey(sheet(tmp_path, plot(("healthy", 0), ("rust", 0), ("rust", 3))), target="rust")
    assert figures(out)[0] == pytest.approx(25, abs=1)
    assert {(row["measured_leaves"], row["unmeasured_leaves"]) for row in table(out / "plots.csv")} == {("2", "1")}


def test_a_target_that_the_model_lacks_must_be_named_twice(survey, tmp_path, out):
    path = sheet(tmp_path, plot(("rust", 2), ("unsure", 4)))
    for target in ("tar spot", "healthy"):
        with pytest.raises(MaizescanError, match="--target"):
            survey(path, target=target)
    assert survey(path, target="tar spot", other_conditions=["Tar spot"]).flagged == []
    assert figures(out, "tar_spot")[0] == pytest.approx(37.5, abs=1)


def test_a_target_with_no_severity_is_ranked_by_incidence(survey, tmp_path):
    rows = [*plot(("maize_streak", 1), variety="A"), *plot(("rust", 4), plot=2, variety="B")]
    (ranking,) = survey(sheet(tmp_path, rows), target="maize streak").rankings
    assert (ranking.measure, [mean.variety for mean in ranking.means]) == ("incidence", ["B", "A"])


def test_lesions_have_sizes_only_with_a_scale(survey, tmp_path, out):
    path = sheet(tmp_path, plot(("rust", 2)))
    survey(path)
    assert [table(out / "plots.csv")[0][column] for column in ("lesions_per_leaf", "lesion_mm2")] == ["1.0", ""]
    survey(path, dpi=254)
    assert float(table(out / "plots.csv")[0]["lesion_mm2"]) == pytest.approx(6.4 * 3.2, rel=0.05)


def test_a_lost_plot_does_not_flatter_its_entry(survey, tmp_path, out):
    rows = trial_rows({"C": 5, "A": 1, "B": 3}, (FIRST, SECOND), without=[(1, "C")])
    survey(sheet(tmp_path, rows), target="rust")
    first, second, last = table(out / "varieties.csv")[:3]
    assert [(row["rank"], row["variety"], row["plots"]) for row in (first, second, last)] == [
        *(("1", "A", "3"), ("2", "B", "3"), ("3", "C", "2"))
    ]
    assert (last["measure"], last["adjusted_for"], last["problem"]) == ("audpc_severity", "blocks", "")
    assert float(last["mean"]) == pytest.approx(14 * 0.75 * 62.5, rel=0.02)
    assert float(last["adjusted_mean"]) > float(last["mean"]) + 30
    assert float(last["adjusted_standard_error"]) > float(first["adjusted_standard_error"]) > 0


def test_the_command_prints_the_ranking(model, tmp_path, out):
    path = sheet(tmp_path, trial_rows({"Sick": 5, "Clean": 1}))
    models = ["--model", model.path, "--severity-model", model.severity_model.path]
    finished = maizescan("survey", path, "--target", "rust", "--output", out, *models)
    assert re.search(r"1 +Clean +3 .*\n2 +Sick +3 ", finished.stdout), finished.stderr
    assert "LSD at 5%" in finished.stderr


def test_a_variety_with_no_value_is_named_beside_the_ranking(survey, tmp_path):
    kinds = {"A": "healthy", "B": "maize_streak", "C": "unsure"}
    rows = [{"kind": kinds[name], "variety": name, "plot": number} for number, name in enumerate("ABCABC", 1)]
    finished = survey(sheet(tmp_path, rows), target="maize_streak")
    assert [mean.variety for mean in finished.rankings[0].means] == ["A", "B"]
    assert any("not in the ranking" in notice and notice.endswith(": C.") for notice in finished.notices)
