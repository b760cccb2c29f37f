"""Progress curves."""

import datetime
from collections.abc import Iterable, Mapping, Sequence

from matplotlib.axes import Axes

from maizescan.survey.formatting import day_text
from maizescan.survey.report.figures import Look, Margins, looks, panel_rows, short
from maizescan.survey.report.summary import VisitSummary
from maizescan.survey.report.trials import VarietyComparison

MOST_TICKS = 5
MOST_IN_LEGEND = 12


def field_curves(fields: Sequence[Sequence[VisitSummary]], look_of: Mapping[str | None, Look]) -> list[str]:
    """Each field's incidence over its dated visits, with the intervals."""

    def draw(axes: Axes, visits: Sequence[VisitSummary]) -> None:
        days = _date_axis(axes, (visit.date for visit in visits))
        found = [condition for condition in visits[0].rows if any(v.rows[condition].tally.affected for v in visits)]
        for place, condition in enumerate(found):
            rows = [row for visit in visits if (row := visit.rows[condition]).tally.percent is not None]
            # Side by side, so that no interval hides another.
            shift = (place - (len(found) - 1) / 2) * max(days.values()) / 70
            across = [days[row.date] + shift for row in rows]
            colour, marker = look_of[condition]
            axes.vlines(across, [row.low for row in rows], [row.high for row in rows], color=colour, alpha=0.4)
            percents = [row.tally.percent or 0 for row in rows]
            axes.plot(across, percents, color=colour, marker=marker, markersize=4, clip_on=False)
            if rows[0].threshold:
                axes.axhline(rows[0].threshold, color=colour, linestyle="--", linewidth=0.8)
        axes.set(title=short(visits[0].field), ylabel="Plants affected, %", ylim=(0, 100))

    return panel_rows(fields, draw, height=2.6, margins=Margins())


def variety_curves(comparison: VarietyComparison) -> list[str]:
    """Each variety's mean over time, with its standard error."""

    def draw(axes: Axes, comparison: VarietyComparison) -> None:
        curves = {variety: means for variety, means in comparison.curves.items() if means}
        days = _date_axis(axes, (each.date for means in curves.values() for each in means))
        lines = []
        for means, (colour, marker) in zip(curves.values(), looks(), strict=False):
            across, heights = [days[each.date] for each in means], [each.mean for each in means]
            if len(curves) > MOST_IN_LEGEND:
                axes.plot(across, heights, color="#56604f", alpha=0.4, linewidth=0.8)
            else:
                errors = [each.standard_error or 0 for each in means]
                lines.append(axes.errorbar(across, heights, errors, color=colour, marker=marker, ms=4, capsize=2))
        if lines:
            axes.legend(
                lines[::-1], [short(name, 24) for name in curves][::-1], loc="upper left", bbox_to_anchor=(1, 1)
            )
        axes.set(ylabel=f"Mean {comparison.measure}, %", ylim=(0, None))

    return panel_rows([comparison], draw, height=2.6, margins=Margins(right=1.8, top=0.1))


def _date_axis(axes: Axes, dates: Iterable[datetime.date | None]) -> dict[datetime.date | None, int]:
    """Label the axis with dates of visits, and give each date's place on it."""
    ordered = sorted(set(filter(None, dates)))
    days: dict[datetime.date | None, int] = {date: (date - ordered[0]).days for date in ordered}
    span = days[ordered[-1]]
    ticks = [ordered[0]]
    for date in ordered[1:]:
        if (date - ticks[-1]).days >= span / MOST_TICKS:
            ticks.append(date)
    axes.set_xticks([days[date] for date in ticks], ["\n".join(day_text(date).rsplit(" ", 1)) for date in ticks])
    axes.set_xlim(-0.06 * span, 1.06 * span)
    axes.grid(axis="y", color="#e6eae2")
    axes.set_axisbelow(True)
    return days
