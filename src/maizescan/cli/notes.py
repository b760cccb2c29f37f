import textwrap

import click

from maizescan.errors import MaizescanError, some_of

WIDTH = 80


@click.command()
@click.argument("label", required=False)
@click.option("--language", default="en", metavar="CODE", help="en, sw, fr or es.")
def notes(label: str | None, language: str) -> None:
    """Tell what to look for and what to do about a finding.

    With no LABEL, list the findings that have a note.
    """
    from maizescan.diagnosis.notes import all_notes, headings
    from maizescan.tables.read import name_key

    known = all_notes(language)
    if label is None:
        for listed in known.values():
            click.echo(f"{listed.label:<{max(map(len, known))}}  {listed.name}")
        return
    note = known.get(name_key(label))
    if note is None:
        raise MaizescanError(f"There is no note on {label!r}. There are notes on {some_of(known)}.")

    click.secho(f"{note.name} ({note.cause})" if note.cause else note.name, bold=True)
    for part, heading in headings(language).items():
        if text := getattr(note, part):
            click.secho(f"\n{heading}", bold=True)
            items, indent = ([text], "  ") if isinstance(text, str) else (text, "- ")
            for item in items:
                click.echo(textwrap.fill(item, WIDTH, initial_indent=indent, subsequent_indent="  "))
    click.echo(f"\n{textwrap.fill(note.caveat, WIDTH)}")
