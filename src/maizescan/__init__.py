"""Diagnose maize leaf disease from photos, offline."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from maizescan.errors import MaizescanError

if TYPE_CHECKING:
    from maizescan.decision.adapt import adapt
    from maizescan.diagnosis import DATA_URL, Condition, Diagnosis, Model, diagnose
    from maizescan.lesions import measure

# ONNX Runtime reports usage to Microsoft, with a device id, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = [
    "DATA_URL",
    "Condition",
    "Diagnosis",
    "MaizescanError",
    "Model",
    "__version__",
    "adapt",
    "diagnose",
    "measure",
]
_MODULES = {"adapt": "maizescan.decision.adapt", "measure": "maizescan.lesions"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `maizescan --help` does not wait for ONNX Runtime.
    if name in __all__:
        return getattr(import_module(_MODULES.get(name, "maizescan.diagnosis")), name)
    raise AttributeError(f"module 'maizescan' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
