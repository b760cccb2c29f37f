from itertools import product

import numpy as np
import pytest
from helpers import CORPUS
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from surveys import table

from maizescan.survey.statistics.block_model import analyse

ALPHA_TRIAL = CORPUS.parent / "inputs" / "alpha-trial.csv"
YIELDS = np.array([[10, 12, 11.0], [14, 17, 13], [20, 21, 25], [9, 13, 12]])  # varieties by blocks


def analysed(plots):
    varieties, blocks, values = zip(*plots, strict=True)
    return analyse(varieties, blocks, [values])[0]


def plots_of(grid):
    return [("ABCD"[variety], block, value) for (variety, block), value in np.ndenumerate(grid) if not np.isnan(value)]


@pytest.mark.skipif(not ALPHA_TRIAL.exists(), reason=f"needs agridat's john.alpha at {ALPHA_TRIAL}")
def test_the_alpha_trial_of_john_and_williams():
    fit = analysed((row["gen"], (row["rep"], row["block"]), float(row["yield"])) for row in table(ALPHA_TRIAL))
    assert [fit.means[f"G0{entry}"] for entry in "1234"] == pytest.approx([5.076, 4.473, 3.611, 4.535], abs=5e-4)
    assert (fit.residual_variance, fit.degrees_of_freedom) == (pytest.approx(0.0835, abs=5e-5), 31)
    assert fit.lsd / stats.t.isf(0.025, 31) == pytest.approx(0.277, abs=5e-4)


def test_complete_blocks_give_the_textbook_figures():
    means = YIELDS.mean(1)
    error = ((YIELDS - means[:, None] - YIELDS.mean(0) + YIELDS.mean()) ** 2).sum() / 6
    ratio = 3 * means.var(ddof=1) / error
    fit = analysed(plots_of(YIELDS))
    assert list(fit.means.values()) == pytest.approx(means)
    assert fit.ranks == {"A": 1, "D": 2, "B": 3, "C": 4}
    assert list(fit.standard_errors.values()) == pytest.approx([np.sqrt(error / 3)] * 4)
    assert fit.lsd == pytest.approx(2.4469 * np.sqrt(2 * error / 3), rel=1e-4)
    assert fit.cv_percent == pytest.approx(100 * np.sqrt(error) / YIELDS.mean())
    assert (fit.heritability, fit.p_value) == pytest.approx((1 - 1 / ratio, stats.f.sf(ratio, 3, 6)))


@pytest.mark.parametrize(("variety", "block"), [(0, 0), (2, 2)])
def test_a_missing_plot_is_filled_as_yates_would(variety, block):
    grid = YIELDS.copy()
    grid[variety, block] = np.nan
    fit = analysed(plots_of(grid))
    grid[variety, block] = (4 * np.nansum(grid[variety]) + 3 * np.nansum(grid[:, block]) - np.nansum(grid)) / 6
    assert [fit.means[name] for name in "ABCD"] == pytest.approx(grid.mean(1))
    assert fit.degrees_of_freedom == 5


@given(st.lists(st.integers(0, 50), min_size=3, max_size=3), st.sets(st.integers(0, 11), max_size=2))
def test_no_difference_between_varieties_depends_on_the_blocks(shifts, lost):
    grid = YIELDS.copy()
    grid.flat[list(lost)] = np.nan
    plain, shifted = (analysed(plots_of(each)) for each in (grid, grid + shifts))
    assert [shifted.means[name] - plain.means[name] for name in "ABCD"] == pytest.approx(
        [np.mean(shifts)] * 4, abs=1e-6
    )
    assert shifted.lsd == pytest.approx(plain.lsd)


@pytest.mark.parametrize(
    ("plots", "ranked", "problem"),
    [
        ([("A", 1, 1), ("A", 2, 2)], "", "Only one variety"),
        ([("A", 1, 1), ("A", 1, 2), ("B", 2, 5), ("B", 2, 7)], "", "share too few varieties"),
        ([("A", 1, 1), ("B", 1, 2)], "AB", "Too few plots are repeated"),
        (list(product("AB", (1, 2), [0])), "", "the same value"),
    ],
)
def test_a_design_that_cannot_be_estimated_says_so(plots, ranked, problem):
    fit = analysed(plots)
    assert problem in fit.problem
    assert ("".join(fit.ranks), fit.standard_errors, fit.lsd, fit.heritability) == (ranked, {}, None, None)


def test_a_variety_alone_in_its_block_is_named_and_the_others_are_ranked():
    fit = analysed([*plots_of(YIELDS), ("Stray", 9, 0)])
    assert fit.means == analysed(plots_of(YIELDS)).means
    assert fit.problem.endswith("are not ranked: Stray.")
