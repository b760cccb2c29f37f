"""Which column of a table is which of ours: the one way for sheets, field books and manifests."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from maizescan.errors import MaizescanError, some_of
from maizescan.tables.cells import is_missing
from maizescan.tables.read import Table, Wanted, name_key

# Between a form's group and its question; and before the parts of a KoboToolbox position, `_gps_latitude`.
_GROUP_END = re.compile(r"[-/.:]|_(?=(?:lat|long)itude$)")


def column_key(name: str) -> str:
    """The same for `Entry No.`, `entry_no`, `entryNo` and `Entry #`."""
    return re.sub(r"[\W_]", "", name_key(name).replace("#", "no"))


def endings(name: str) -> list[str]:
    """The `column_key` of a header, and of what is left as each of its groups is dropped from the front."""
    return [column_key(name), *(column_key(name[end.end() :]) for end in _GROUP_END.finditer(name))]


@dataclass(frozen=True)
class Columns:
    others: Mapping[str, Sequence[str]]  # each of our columns, to the other names that it goes by, best first
    chosen: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the user's word; an empty name means none

    def wanted(self, keys: Collection[str], hints: Collection[str] = (), *, key_alone: bool = False) -> Wanted:
        """The header names one of our columns `keys` or, failing that, one of `hints`."""
        return Wanted(keys, list(self.others), key_alone, hints, self._meaning)

    def candidates(self, table: Table, ours: str, *, grouped: bool = False) -> list[str]:
        """The keys of the columns that may be `ours`, best first. In a `grouped` table, `site-field` is `field`."""
        ranks = self._ranks(table, ours, grouped)
        return sorted(ranks, key=ranks.__getitem__)

    def match(
        self, table: Table, *, grouped: bool = False, fits: Callable[[str, str], bool] = lambda ours, key: True
    ) -> dict[str, str]:
        """Each of our columns that the table has, to its key there. `fits` can rule a column out by what it holds."""
        matched = {}
        for ours in self.others:
            ranks = self._ranks(table, ours, grouped)
            ranks = {key: rank for key, rank in ranks.items() if self.chosen_in(table, ours) or fits(ours, key)}
            if best := [key for key, rank in ranks.items() if rank == min(ranks.values())]:
                self._refuse_rivals(table, ours, best)
                matched[ours] = best[0]
        return matched

    def chosen_in(self, table: Table, ours: str) -> list[str]:
        keys = []
        for theirs in filter(None, map(column_key, self.chosen.get(ours, ()))):
            whole = [key for key, name in table.columns.items() if column_key(name) == theirs]
            keys += whole or [key for key, name in table.columns.items() if theirs in endings(name)]
        return keys

    def _ranks(self, table: Table, ours: str, grouped: bool) -> dict[str, tuple[bool, int, bool]]:
        if (chosen := self.chosen_in(table, ours)) or "" in self.chosen.get(ours, ()):
            return dict.fromkeys(chosen, (False, 0, False))
        taken = {key for other in self.chosen for key in self.chosen_in(table, other)}
        names = [column_key(name) for name in (ours, *self.others[ours])]
        ranks = {}
        for key, name in table.columns.items():
            # `symptoms/leaf` beside `symptoms` is one answer of a multiple choice, and no question in a group.
            in_group = grouped and name_key(name.rpartition("/")[0]) not in table.columns
            spellings = endings(name) if in_group else [column_key(name)]
            if key not in taken and (known := next((each for each in spellings if each in names), None)):
                is_empty = all(is_missing(row.cells[key]) for row in table.rows)
                ranks[key] = (is_empty, names.index(known), known != spellings[0])
        return ranks

    @cached_property
    def _meanings(self) -> dict[str, str]:
        named = [*self.others.items(), *self.chosen.items()]
        return {column_key(name): ours for ours, names in named for name in (ours, *names) if name}

    def _meaning(self, name: str) -> str:
        return next((self._meanings[each] for each in endings(name) if each in self._meanings), name_key(name))

    @staticmethod
    def _refuse_rivals(table: Table, ours: str, keys: Sequence[str]) -> None:
        if len(keys) > 1 and any(len({row.cells[key] for key in keys}) > 1 for row in table.rows):
            raise MaizescanError(
                f"{table.name}: more than one column could be the {ours}: "
                f"{some_of(repr(table.columns[key]) for key in keys)}. "
                f"Rename the others or, in a survey, choose with --column {ours}=NAME."
            )
