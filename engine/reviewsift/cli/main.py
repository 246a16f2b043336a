"""Parses the command line. Subcommands import their libraries only when they run."""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from reviewsift.cli import add, analyze, app, cache, evaluate, report, reproduce, train
from reviewsift.cli.terminal import print_sanitized
from reviewsift.errors import UserError, report_missing_extra


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="reviewsift", description="Ranked pros and cons from product reviews.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (app, analyze, add, report, train, evaluate, reproduce, cache):
        name = command.__name__.rpartition(".")[2]
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot encode every product name
    try:
        options = parser.parse_args(arguments)
        with report_missing_extra("This command"):
            options.run(options)
    except UserError as error:
        print_sanitized(f"reviewsift: {error}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nreviewsift: stopped. The same command reuses whatever was cached or checkpointed.", file=sys.stderr)
        return 130
    return 0
