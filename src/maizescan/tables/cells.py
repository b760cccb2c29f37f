"""Which cells hold no value."""

import re
from functools import lru_cache

# What R, pandas, SAS and people write.
MISSING = frozenset({"", "na", "n/a", "<na>", "nan", "null", "."})

# A formula that failed, in any language: #REF!, #¡VALOR!, #NAME?, #N/A, #NV, Err:502. But #12 is a name.
_FORMULA_ERROR = re.compile(r"#[^\d\s]\S*[!?]|#N/?[ADV]|Err:\d{3}", re.IGNORECASE)


@lru_cache(maxsize=4096)  # A column repeats a few names many times.
def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or is_formula_error(cell)


def is_formula_error(cell: str) -> bool:
    return _FORMULA_ERROR.fullmatch(cell) is not None
