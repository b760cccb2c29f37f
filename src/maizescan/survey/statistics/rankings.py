"""Choose the trait by which each trial is ranked."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from maizescan.survey.statistics.lesion_tally import ALL_LESIONS
from maizescan.survey.statistics.varieties import Trial

ENOUGH = 0.8  # of the varieties


def rankings(trials: Iterable[Trial], target: str | None) -> list[Trial]:
    fields = defaultdict(list)
    for trial in trials:
        fields[trial.field].append(trial)
    return [_main_trait(traits, target) for traits in fields.values()]


def _main_trait(trials: Sequence[Trial], target: str | None) -> Trial:
    """Severity before incidence, a season before a day, and a late day before an early one."""
    incidence: Counter[str] = Counter()
    for trial in trials:
        if trial.measure == "incidence":
            incidence[trial.condition] += round(sum(trial.values.values()))
    condition = target or max(incidence, key=incidence.__getitem__, default=ALL_LESIONS)
    wanted = [(condition, "incidence"), (condition, "audpc_incidence")]
    # Lesions say nothing of a trial that is mostly about streak or armyworm, which have no severity.
    if not incidence[condition] or any((each.condition, each.measure) == (condition, "severity") for each in trials):
        wanted += [(target or ALL_LESIONS, measure) for measure in ("severity", "audpc_severity")]
    preferences = {kind: place for place, kind in enumerate(wanted, 1)}
    most = max(len(trial.means) for trial in trials)

    def merit(trial: Trial) -> tuple[bool, bool, int, datetime.date]:
        """A last visit to a few plots must not push aside one that ranks them all."""
        preference = preferences.get((trial.condition, trial.measure), 0)
        return preference > 0, len(trial.means) >= ENOUGH * most, preference, trial.date or datetime.date.min

    return max(trials, key=merit)
