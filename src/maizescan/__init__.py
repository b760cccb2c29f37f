"""Diagnose maize leaf disease from photos, offline."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from maizescan.errors import MaizescanError

if TYPE_CHECKING:
    from maizescan.decision.adapt import adapt as adapt
    from maizescan.diagnosis import DATA_URL, Condition, Diagnosis, Model, diagnose, diagnose_many
    from maizescan.evaluation.api import evaluate as evaluate
    from maizescan.lesions import measure as measure
    from maizescan.training.api import train as train

# ONNX Runtime reports usage to Microsoft, with a device id, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.2.0"
__all__ = ["DATA_URL", "Condition", "Diagnosis", "MaizescanError", "Model", "__version__", "diagnose", "diagnose_many"]
# With their modules and extras. They are not in `__all__`, so that `import *` works on the base install.
_WITH_EXTRAS = {
    "adapt": ("decision.adapt", "report"),
    "evaluate": ("evaluation.api", "report"),
    "measure": ("lesions", "report"),
    "train": ("training.api", "train"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `maizescan --help` does not wait for ONNX Runtime.
    if name in __all__:
        return getattr(import_module("maizescan.diagnosis"), name)
    if name not in _WITH_EXTRAS:
        raise AttributeError(f"module 'maizescan' has no attribute {name!r}")
    module, extra = _WITH_EXTRAS[name]
    try:
        return getattr(import_module(f"maizescan.{module}"), name)
    except ModuleNotFoundError as error:
        advice = f'In the maizescan folder, run: pip install ".[{extra}]"'
        raise AttributeError(f"maizescan.{name} needs the '{extra}' extra. {advice}") from error


def __dir__() -> list[str]:
    return [*__all__, *_WITH_EXTRAS]
