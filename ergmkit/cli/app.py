"""The Typer application, and the exit statuses that its commands share."""

from typing import Annotated

import typer

from ergmkit import __version__

BAD_INPUT, NO_ESTIMATE = 2, 3

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 success, 2 bad input, 3 no usable estimate.",
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"ergmkit {__version__}")
        raise typer.Exit


@app.callback()
def ergmkit(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Fit exponential-family random graph models. Start with: ergmkit init FILE"""
