"""What the commands share: options, exit statuses, and how they end."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from maizescan.errors import MaizescanError
from maizescan.files import naming
from maizescan.progress import say

SOME_UNREADABLE = 1
WRONG_CALL = 2
INTERRUPTED = 130
PIPE_CLOSED = 141

STANDARD_OUTPUT = "standard output"

# The commands check paths themselves, so that each fault is one line in the same words.
PATH = click.Path(path_type=Path, readable=False)

data_argument = click.argument("data", type=PATH)
classes_option = click.option(
    "--classes", metavar="A,B", callback=lambda _, __, text: comma_list(text or ""), help="Use only these classes."
)
model_option = click.option("--model", type=PATH, metavar="FILE", help="A model file. Default: maize, the bundled one.")
models_option = click.option(
    "--model",
    "models",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="A model file; repeat it to compare. Default: maize, the bundled one.",
)
severity_model_option = click.option(
    "--severity-model", type=PATH, metavar="FILE", help="A severity file; implies --severity. Default: the bundled one."
)
notes_option = click.option(
    "--notes", type=PATH, metavar="FILE", help="Advice and translations for added labels, or in place of ours."
)
threads_option = click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="Default: all cores.")


def comma_list(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Wrap the imports that only an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MaizescanError(
            f"This command needs the '{extra}' extra ({error.name} is missing). "
            f'In the maizescan folder, run: pip install ".[{extra}]"'
        ) from None


class CleanlyEndingGroup(click.Group):
    """One line for a wrong call, and silence for Ctrl-C or a closed pipe."""

    def invoke(self, ctx: click.Context) -> None:
        try:
            try:
                super().invoke(ctx)
            finally:
                with naming(STANDARD_OUTPUT):
                    sys.stdout.flush()
        except KeyboardInterrupt:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second one ends the wait for running decodes.
            raise SystemExit(INTERRUPTED) from None
        except MaizescanError as error:
            say(f"maizescan: {error}")
            raise SystemExit(WRONG_CALL) from None
        except OSError as error:
            closed_on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
            pipe_closed = isinstance(error, BrokenPipeError) or closed_on_windows
            if pipe_closed or error.filename == STANDARD_OUTPUT:
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit.
            if pipe_closed:
                raise SystemExit(PIPE_CLOSED) from None
            say(f"maizescan: {error.filename}: {error.strerror}." if error.filename else f"maizescan: {error}.")
            raise SystemExit(WRONG_CALL) from None
