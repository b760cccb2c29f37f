"""Tell a model's answers, as `diagnose` and `survey` write them, from the labels that people give."""

from pathlib import Path

from maizescan.datasets.manifest import PATH_COLUMNS
from maizescan.datasets.store.sheet import is_store
from maizescan.errors import MaizescanError, some_of
from maizescan.tables.read import read_table

# People delete the columns that they do not need, so any one of these is enough.
_OUR_COLUMNS = ("reason_code", "condition_scores", "model_answer", "model_confidence")


def refuse_model_answers(data: Path) -> None:
    """A model agrees with itself on every photo."""
    if not data.is_file() or is_store(data):  # A store notes the model's answer beside the person's.
        return
    try:
        table = read_table(data, PATH_COLUMNS, _OUR_COLUMNS)
    except MaizescanError:  # Whatever reads the data says what is wrong with it.
        return
    signs = [key for key in table.columns if key in _OUR_COLUMNS]
    if any(row.cells.get("status") == "diagnosed" for row in table.rows) and {"confidence", "model"} & {*table.columns}:
        signs.append("status")
    if any(f"p_{row.cells.get('label')}" in table.columns for row in table.rows):
        signs += [key for key in table.columns if key.startswith("p_")]
    if signs:
        raise MaizescanError(
            f"{data} holds a model's answers (it has the columns {some_of(signs, limit=3)}), and a model cannot be "
            "judged by those. Give a file with only the photos and the labels or masks that a person has checked."
        )
