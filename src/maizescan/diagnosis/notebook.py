"""How a record shows itself in a notebook: its overlay, if it has one, over its finding."""

from html import escape
from pathlib import Path

from maizescan.diagnosis.pictures import data_url
from maizescan.diagnosis.result import DATA_URL, Diagnosis, as_percent, severity_text
from maizescan.progress import printable


def as_html(result: Diagnosis) -> str:
    finding = result.label or result.status
    if result.label and result.confidence is not None:
        finding += f", {as_percent(result.confidence)} sure"
    details = [f"Also {other.label}, {as_percent(other.score)} sure." for other in result.conditions[1:]]
    if result.severity_percent is not None:
        details.append(f"Lesions cover {severity_text(result.severity_percent)} of the leaf.")
    headline, *lines = (
        escape(printable(text))
        for text in (finding, *details, result.reason, result.severity_reason, result.path)
        if text
    )
    overlay = _embedded(result.overlay)
    picture = f'<img src="{escape(overlay)}" alt="Overlay" style="max-width: 100%">' if overlay else ""
    return f"<figure>{picture}<figcaption>{'<br>'.join([f'<b>{headline}</b>', *lines])}</figcaption></figure>"


def _embedded(overlay: str | None) -> str | None:
    """A notebook is passed on without the files beside it."""
    if overlay is None or overlay.startswith(DATA_URL):
        return overlay
    return data_url("image/jpeg", Path(overlay).read_bytes()) if Path(overlay).is_file() else None
