"""Rerun the benchmarks, store the run, and rewrite the figures in docs/benchmarks.md from it.

python tools/refresh_benchmarks.py               about ten minutes; leave the machine alone
python tools/refresh_benchmarks.py --docs-only   rewrite the figures from the stored run
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from puzzlelab import bench, lab
from puzzlelab.bench import report
from puzzlelab.bench.running import PUZZLES, SUITES
from puzzlelab.lab.io import files
from puzzlelab.lab.saving.results import SHIPPED
from puzzlelab.lab.units import seconds_text

PAGE = Path(__file__).resolve().parents[1] / "docs" / "benchmarks.md"
MARK = "<!-- The rest of this page is written by tools/refresh_benchmarks.py. -->\n"


def measure() -> pd.DataFrame:
    """A run in a new process with an empty cache, so that its compile times are a newcomer's."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "bench.csv")
        command = [sys.executable, "-m", "puzzlelab", "bench", *SUITES, "--output", str(output)]
        subprocess.run(command, env=os.environ | {"PUZZLELAB_CACHE": folder}, check=True)
        return lab.load_results(output)


def markdown(rows: list[list[str]], alignments: str) -> str:
    rule = [{"<": "---", ">": "--:"}[side] for side in alignments]
    header, *body = rows
    lines = [f"| {' | '.join(row)} |" for row in [header, rule, *body]]
    return "\n".join(lines).replace("*", r"\*")


def machine_section(run: pd.DataFrame) -> list[str]:
    known = run.attrs
    versions = ", ".join(f"{name} {version}" for name, version in known["versions"].items())
    times = pd.DataFrame(known, index=list(PUZZLES), columns=["seconds", "compile_seconds"])
    times.loc["all five"] = times.sum()
    rows = [
        [name, f"{compiling:.0f} s", f"{took - compiling:.0f} s"]
        for name, took, compiling in times.itertuples()
    ]
    return [
        "## The shipped run",
        f"Measured on {known['date'][:10]}: {known['processor']}, {known['cores']} cores, "
        f"{known['system']}, {known['parameters']['repeats']} repeats, seed {known['seed']}. "
        f"Versions: {versions}.",
        "It began with an empty cache. Only a first run pays for compiling.",
        markdown([["puzzle", "compiling", "the benchmarks"], *rows], "<>>"),
    ]


def cluster_summary(run: pd.DataFrame) -> str:
    rows = {(row["task"], row["variant"]): row for row in bench.ratios(run).to_dict("records")}
    trips = {
        name: row["seconds"] / row["size"]
        for (task, name), row in rows.items()
        if task == "empty tasks"
    }
    costs = ", ".join(f"{seconds_text(seconds)} with {name}" for name, seconds in trips.items())
    return (
        f"An empty task's round trip takes {costs}. On a simulation that takes two threads "
        f"{rows['simulation', 'threads']['seconds']:.0f} s, two Dask workers take "
        f"{rows['simulation', 'Dask']['ratio']:.2f} times as long."
    )


def page_for(run: pd.DataFrame) -> str:
    """The page as it should be: its own opening, and this run's figures."""
    parts = machine_section(run)
    for name, rows in run.groupby("puzzle", sort=False):
        parts += [f"### {str(name).capitalize()}", markdown(report.lines(rows), report.ALIGNMENTS)]
    opening = PAGE.read_text("utf-8").partition(MARK)[0]
    return f"{opening}{MARK}\n" + "\n\n".join([*parts, cluster_summary(run)]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--docs-only", action="store_true", help="measure nothing")
    if not parser.parse_args().docs_only:
        run = measure()
        if run.attrs["skipped"]:
            sys.exit("Nothing was stored: a whole run needs the extras peers and cluster.")
        lab.save_results(run, SHIPPED["bench"], overwrite=True)
    files.write_text(PAGE, page_for(lab.load_results(SHIPPED["bench"])))


if __name__ == "__main__":
    main()
