"""Field surveys: from photos to incidence, progress curves and a report."""

from maizescan.survey.result import Survey
from maizescan.survey.run import run_survey

__all__ = ["Survey", "run_survey"]
