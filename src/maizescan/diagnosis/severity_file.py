"""Where the docs import `SeverityModel` from."""

from maizescan.diagnosis.model_file import SeverityModel

__all__ = ["SeverityModel"]
