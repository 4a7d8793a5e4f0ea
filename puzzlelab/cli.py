"""The `puzzlelab` command: its arguments, and its exit status."""

import argparse
import sys

from puzzlelab import __version__
from puzzlelab.bench import command, running
from puzzlelab.errors import InputError

DEFAULT_FOLDER = "puzzlelab-notebooks"


def main(argv: list[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = _parser()
    options, others = parser.parse_known_args(argv)
    if others and options.command != "lab":
        parser.error(f"unrecognised arguments: {' '.join(others)}")
    try:
        if options.command == "lab":
            from puzzlelab import launch  # JupyterLab takes a second to import

            folder, for_jupyter = launch.split_arguments(others)
            launch.open_lab(DEFAULT_FOLDER if folder is None else folder, for_jupyter)
        elif options.command == "bench":
            command.run_and_save(options.puzzles, options.output, options.repeats, options.seed)
        else:
            parser.print_help()
    except InputError as error:
        print(f"puzzlelab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="puzzlelab", epilog="Each command takes --help.")
    parser.add_argument("--version", action="version", version=f"puzzlelab {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands")
    # It declares no arguments, since only JupyterLab knows which of its options take a value.
    commands.add_parser(
        "lab",
        help="copy the notebooks into a folder, and open JupyterLab there",
        usage="puzzlelab lab [DIR] [OPTION...]",
        description=f"Copy the notebooks into DIR (by default ./{DEFAULT_FOLDER}), keeping any "
        "that are there already, and open JupyterLab on them. It listens on this computer only, "
        "and asks for its token or your password.",
        epilog="Options such as --no-browser or --port=8899 go to JupyterLab: "
        "see 'jupyter lab --help'.",
        allow_abbrev=False,
    )
    about = "time the puzzles beside their references and peers, and save the results"
    bench = commands.add_parser("bench", help=about, description=f"{about.capitalize()}.")
    bench.add_argument(
        "puzzles",
        nargs="*",
        default=running.PUZZLES,
        metavar="PUZZLE",
        help=f"any of {', '.join(running.PUZZLES)} (default: all), "
        "or cluster, which times Dask against threads",
    )
    output = f"the CSV to write (default: a new one in {command.FOLDER}/)"
    bench.add_argument("-o", "--output", metavar="FILE", help=output)
    repeats = "of each timing (default: %(default)s)"
    bench.add_argument("--repeats", type=int, default=running.REPEATS, metavar="N", help=repeats)
    seed = "chooses the inputs (default: %(default)s)"
    bench.add_argument("--seed", type=int, default=running.SEED, metavar="N", help=seed)
    return parser
