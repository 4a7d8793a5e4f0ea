"""The `puzzlelab` command. Each of its parts is imported when asked for: both take seconds."""

import argparse
import subprocess
import sys

from puzzlelab import __version__
from puzzlelab.errors import InputError

DEFAULT_FOLDER = "puzzlelab-notebooks"


def main(argv: list[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = _parser()
    options, others = parser.parse_known_args(argv)
    if others and not options.command:
        parser.error(f"unrecognised arguments: {' '.join(others)}")
    try:
        if options.command == "lab":
            _lab(others)
        elif options.command == "bench":
            from puzzlelab.bench import command

            command.run_and_save(others)
        else:
            parser.print_help()
    except InputError as error:
        print(f"puzzlelab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _lab(arguments: list[str]) -> None:
    """Run JupyterLab, while another process fills the kernel cache."""
    silent = subprocess.DEVNULL  # a failure would only cost time: a notebook compiles what it lacks
    command = [sys.executable, "-m", "puzzlelab.warmup"]
    with subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent) as compiler:
        try:
            from puzzlelab import launch

            folder, for_jupyter = launch.split_arguments(arguments)
            launch.open_lab(DEFAULT_FOLDER if folder is None else folder, for_jupyter)
        finally:
            compiler.kill()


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
    commands.add_parser("bench", help=about, add_help=False)
    return parser
