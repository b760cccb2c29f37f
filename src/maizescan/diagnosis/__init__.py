"""Run a model file on photos."""

from maizescan.diagnosis.model import Model, diagnose, diagnose_many
from maizescan.diagnosis.result import DATA_URL, Condition, Diagnosis

__all__ = ["DATA_URL", "Condition", "Diagnosis", "Model", "diagnose", "diagnose_many"]
