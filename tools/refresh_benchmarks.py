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
from typing import Any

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


def about(run: pd.DataFrame) -> str:
    known = run.attrs
    versions = ", ".join(f"{name} {version}" for name, version in known["versions"].items())
    took, compiling = (sum(map(known[key].get, PUZZLES)) for key in ("seconds", "compile_seconds"))
    return (
        f"Measured on {known['date'][:10]}: {known['processor']}, {known['cores']} cores, "
        f"{known['system']}, {known['parameters']['repeats']} repeats, seed {known['seed']}. "
        f"Versions: {versions}. From an empty cache the five puzzles took {took:.0f} s, "
        f"of which compiling was {compiling:.0f} s."
    )


def comparisons(run: pd.DataFrame) -> str:
    """A line for each task, at its largest size: the fast path, and its rivals as ratios."""
    lines = [["Task", "Size", "Fast path", "Time", "Beside it"]]
    for task, rows in bench.ratios(run).groupby("task", sort=False):
        *rivals, ours = rows[rows["size"] == rows["size"].max()].to_dict("records")
        beside = [
            _noted(f"{row['variant']} {report.rounded(row['ratio'])}×{_star(row)}", row)
            for row in rivals
        ]
        size, time = report.size_text(ours), seconds_text(ours["seconds"]) + _star(ours)
        lines.append([str(task), size, _noted(ours["variant"], ours), time, ", ".join(beside)])
    return markdown(lines, "<<<><")


def _star(row: dict[Any, Any]) -> str:
    return "*" if row["share"] < 1 else ""


def _noted(text: str, row: dict[Any, Any]) -> str:
    return text if pd.isna(row["note"]) else f"{text} [{row['note']}]"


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
    parts = ["## The shipped run", about(run)]
    for name in PUZZLES:
        parts += [f"### {name.capitalize()}", comparisons(run[run["puzzle"] == name])]
    opening = PAGE.read_text("utf-8").partition(MARK)[0]
    return f"{opening}{MARK}\n" + "\n\n".join([*parts, "### Cluster", cluster_summary(run)]) + "\n"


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
