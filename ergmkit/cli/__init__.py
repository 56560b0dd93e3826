"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys

from ergmkit.cli import plugins, specs
from ergmkit.cli.app import BAD_INPUT, app
from ergmkit.errors import InputError

app.command()(specs.run)
app.command()(specs.check)
app.command()(specs.init)
app.command()(plugins.terms)
app.command()(plugins.plugins)
app.command()(plugins.new_plugin)
app.command()(plugins.check_term)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack the letters of a name.
    try:
        app(prog_name="ergmkit")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
