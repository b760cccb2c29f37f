import textwrap
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import click

from maizescan.cli.common import PATH, model_option, notes_option
from maizescan.errors import MaizescanError, some_of
from maizescan.progress import say

if TYPE_CHECKING:
    from maizescan.diagnosis.notes import Notes

WIDTH = 80


def load_notes(labels: Collection[str] | None, file: Path | None) -> "Notes":
    from maizescan.diagnosis.notes import Notes

    notes = Notes(labels, file)
    if notes.unused:
        say(f"{file} has notes on {some_of(notes.unused)}, which the model lacks. It has {some_of(labels or (), 20)}.")
    if notes.withheld:
        say(
            f"Our advice on {some_of(notes.withheld)} is for maize, and no label shows that this model is. "
            'If it is, give --notes a file with the line: crop = "maize"'
        )
    return notes


@click.command()
@click.argument("label", required=False)
@click.option("--language", default="en", metavar="CODE", help="en, sw, fr, es, pt, id, or one that --notes adds.")
@click.option("--template", type=PATH, metavar="FILE", help="Write all the words of --language to a file to translate.")
@notes_option
@model_option
def notes(label: str | None, language: str, template: Path | None, notes: Path | None, model: Path | None) -> None:
    """Tell what to look for and what to do about a finding.

    With no LABEL, list the findings that have a note.
    """
    from maizescan.datasets.vocabulary import match_label, refuse_ambiguous
    from maizescan.diagnosis import Model
    from maizescan.diagnosis.notes import SEVERITY_LIMITS
    from maizescan.server.translation import write_template

    loaded = load_notes(Model(model).labels if model else None, notes)
    if template:
        write_template(template, language, loaded)
        say(f"Wrote {template}. Translate the texts in quotation marks, then give the file to --notes.")
        return
    known = loaded.in_language(language)
    if not known:
        raise MaizescanError("There are no notes for this model: ours are on maize. Give your own with --notes.")
    if label is None:
        for listed in known.values():
            click.echo(f"{listed.label:<{max(map(len, known))}}  {listed.name}")
        return
    note = known.get(match_label(label, known) or "")
    if note is None:
        refuse_ambiguous(label, known)
        raise MaizescanError(f"There is no note on {label!r}. There are notes on {some_of(known, limit=20)}.")

    click.secho(f"{note.name} ({note.cause})" if note.cause else note.name, bold=True)
    for part, heading in loaded.languages[language].headings.items():
        if text := getattr(note, part):
            if part == "by_severity":
                slight, moderate = SEVERITY_LIMITS
                shares = (f"0-{slight}%", f"{slight}-{moderate}%", f"{moderate}-100%")
                text = [f"{share}: {step}" for share, step in zip(shares, text, strict=True)]
            click.secho(f"\n{heading}", bold=True)
            items, indent = ([text], "  ") if isinstance(text, str) else (text, "- ")
            for item in items:
                click.echo(textwrap.fill(item, WIDTH, initial_indent=indent, subsequent_indent="  "))
    click.echo(f"\n{textwrap.fill(note.caveat, WIDTH)}")
