"""A panel for looking through tables of results."""

import asyncio
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io import files
from puzzlelab.lab.saving.results import load_results
from puzzlelab.lab.timing.summary import CONTEXT, is_estimate, parameters, pooled_parameters
from puzzlelab.show.lab.figures import plot_race, with_none_named, write
from puzzlelab.show.panel import Picture, Status, on_enter
from puzzlelab.show.style import literal

Results = pd.DataFrame | files.PathLike

MOST_LINES = 12
ENTER_SECONDS = 0.3
FIGURE_FORMATS = ("png", "svg")
_SIZED: dict[str, Any] = {"layout": {"width": "270px"}, "style": {"description_width": "85px"}}
_SCALES = {"automatic": None, "logarithmic": True, "linear": False}


def explorer(results: Results | Mapping[str, Results] = "bench") -> ipywidgets.Widget:
    """A panel that plots benchmarks, races and sweeps, and saves the figure as PNG or SVG.

    `results` is a table, the path of a saved one, or a dict of those by name. The default is the shipped run.
    """
    if not isinstance(results, Mapping):
        results = {
            "results" if isinstance(results, pd.DataFrame) else files.as_path(results).name: results
        }
    if not results:
        raise InputError("the explorer needs at least one table")
    return _Explorer({str(name): _table(source) for name, source in results.items()})


class _Explorer(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, tables: dict[str, pd.DataFrame]) -> None:
        self._tables = tables
        self._status, self._picture, self._updating = Status(), Picture(8, 3.8), False
        captions = {
            "run": "Results",
            "puzzle": "Puzzle",
            "task": "Task",
            "x": "Across",
            "y": "Up",
            "by": "Lines",
        }
        captions |= {"log_x": "Scale across", "log_y": "Scale up", "baseline": "Relative to"}
        self._menus = {
            name: ipywidgets.Dropdown(description=text, **_SIZED) for name, text in captions.items()
        }
        self._menus["log_x"].options = self._menus["log_y"].options = list(_SCALES)
        self._menus["log_x"].index = self._menus["log_y"].index = 0
        self._intervals = ipywidgets.Checkbox(
            True, description="Intervals", indent=False, layout={"width": "auto"}
        )
        self._lines = ipywidgets.HBox(
            layout={"flex_flow": "row wrap", "margin": "0 0 0 95px"}
        ).add_class("pl-lines")
        self._line_names: list[Any] = []
        self._held: dict[
            str, Any
        ] = {}  # a menu for each parameter that is neither across nor lines
        self._held_row = ipywidgets.HBox(layout={"flex_flow": "row wrap"})
        self._shown: pd.DataFrame | None = None
        self._file = ipywidgets.Text(
            description="Results file", placeholder="results.csv", **_SIZED
        )
        self._name = ipywidgets.Text("figure", description="Figure name", **_SIZED)
        self._update = self._status.guard(self._refresh)
        for control in (*self._menus.values(), self._intervals):
            control.observe(self._update, "value")
        self._act_on_enter(self._file, self._open)
        self._act_on_enter(self._name, self._save)
        menus = list(self._menus.values())
        saves = [
            self._button(f"Save {kind.upper()}", lambda kind=kind: self._save(kind))
            for kind in FIGURE_FORMATS
        ]
        opening = ipywidgets.HBox([self._file, self._button("Open", self._open)])
        rows = [
            menus[:3],
            menus[3:6],
            [self._held_row],
            [*menus[6:], self._intervals],
            [self._lines],
        ]
        rows += [[self._picture.widget], [opening, ipywidgets.HBox([self._name, *saves])]]
        boxes = [ipywidgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in rows]
        super().__init__([*boxes, self._status.widget])
        self.add_class("pl-explorer")
        self._update()

    def _act_on_enter(self, field: ipywidgets.Text, action: Callable[[], None]) -> None:
        """The browser reports Enter just before the text, so the action waits for that."""
        field.continuous_update = False  # or the last letters may queue behind the first ones
        guarded = self._status.guard(action)
        on_enter(field, lambda: asyncio.get_running_loop().call_later(ENTER_SECONDS, guarded))

    def _button(self, text: str, action: Any) -> Any:
        button = ipywidgets.Button(description=text, layout={"width": "90px"})
        button.on_click(self._status.guard(action))
        return button

    def _refresh(self) -> None:
        if self._updating:  # changing a menu's options calls back
            return
        self._updating = True
        try:
            self._draw(*self._selection())
        except Exception:
            self._picture.widget.layout.display = (
                "none"  # the old figure no longer matches the controls
            )
            raise
        finally:
            self._updating = False

    def _selection(self) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The rows and the plot's options that the controls choose, each control narrowing the next."""
        menus = self._menus
        table = self._tables[_choose(menus["run"], list(self._tables))]
        if table is not self._shown:  # the last table's axes may not suit this one
            self._shown = table
            for name in ("x", "y", "by"):
                menus[name].options = ()
        for name in CONTEXT:
            chosen = _choose(
                menus[name], table[name].dropna().unique().tolist() if name in table else []
            )
            table = table if chosen is None else table[table[name] == chosen]
        numbers, keys = _roles(table)
        x = _choose(menus["x"], keys)
        y = _choose(menus["y"], [name for name in numbers if name != x])
        if x is None or y is None:
            raise InputError(
                "this table has nothing to plot: it needs rows, and two columns, one of them numbers"
            )
        by = _choose(menus["by"], _line_makers(table, [key for key in keys if key not in (x, y)]))
        table = self._hold_others(table, [x] if by is None else [x, by])
        names = [] if by is None else table[by].dropna().unique().tolist()
        baseline = _choose(menus["baseline"], [None, *names] if len(names) > 1 else [])
        shown = self._ticked(names)
        options = {
            "x": x,
            "y": y,
            "by": by,
            "baseline": baseline,
            "intervals": self._intervals.value,
        }
        options |= {name: _SCALES[menus[name].value] for name in ("log_x", "log_y")}
        return table if by is None else table[table[by].isin([*shown, baseline])], options

    def _hold_others(self, table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        """The rows with one value, chosen in a menu, of each parameter that would be pooled."""
        held = []
        while pooled := pooled_parameters(table, keys):
            name = pooled[0]
            if name not in self._held:
                self._held[name] = ipywidgets.Dropdown(description=literal(name), **_SIZED)
                self._held[name].observe(self._update, "value")
            held.append(self._held[name])
            values = table[name].map(repr)
            table = table[values == _choose(held[-1], values.unique().tolist())]
        self._held_row.children = held
        return table

    def _ticked(self, names: list[Any]) -> list[Any]:
        if names != self._line_names:
            look = {"indent": False, "layout": {"width": "auto", "margin": "0 12px 0 0"}}
            old, self._line_names = self._lines.children, names
            self._lines.children = [
                ipywidgets.Checkbox(True, description=literal(name), **look) for name in names
            ]
            for box in self._lines.children:
                box.observe(self._update, "value")
            for box in old:
                box.close()
        ticked = [name for name, box in zip(names, self._lines.children, strict=True) if box.value]
        if names and not ticked:
            raise InputError("tick at least one line")
        return ticked

    def _draw(self, table: pd.DataFrame, options: dict[str, Any]) -> None:
        with self._picture.drawing() as ax:
            plot_race(table, ax=ax, **options)
            context = ": ".join(str(self._menus[name].value) for name in CONTEXT if name in table)
            shown = self._held_row.children
            held = [f"{name} = {menu.value}" for name, menu in self._held.items() if menu in shown]
            write(ax.set_title(""), ", ".join(filter(None, [context, *held])))
        known = table.attrs
        facts = [known.get("processor"), str(known.get("date", ""))[:10]]
        self._status.say(" · ".join(str(fact) for fact in ["Points are medians", *facts] if fact))

    def _open(self) -> None:
        if not (name := self._file.value.strip()):
            raise InputError("type the name of a results file to open")
        self._tables[name] = _table(name)
        _choose(self._menus["run"], list(self._tables))
        self._menus["run"].value = name
        self._refresh()

    def _save(self, kind: str | None = None) -> None:
        """Without a `kind`, the name's suffix gives it."""
        self._refresh()
        if not self._name.value.strip():
            raise InputError("type a name for the figure")
        typed = files.as_path(self._name.value.strip())
        named = typed.suffix[1:].lower()
        stem = typed.with_suffix("") if named in FIGURE_FORMATS else typed
        kind = kind or (named if named in FIGURE_FORMATS else FIGURE_FORMATS[0])
        suffix = typed.suffix if named == kind else f".{kind}"
        names = (Path(f"{stem}-{n}{suffix}" if n > 1 else f"{stem}{suffix}") for n in count(1))
        with files.replacing(
            path := next(name for name in names if not name.exists())
        ) as temporary:
            self._picture.figure.savefig(temporary, format=kind, dpi=200)
        self._status.say(f"Saved {path}")


def _choose(menu: ipywidgets.Dropdown, options: list[Any]) -> Any:
    """Offer these options, keep the choice if it is still among them, and hide a menu that has none."""
    labelled = tuple(("nothing" if option is None else str(option), option) for option in options)
    if labelled != tuple(menu.options):
        before, menu.options = menu.label, labelled
        labels = [label for label, _ in labelled]
        menu.index = labels.index(before) if before in labels else 0 if options else None
    menu.layout.display = None if options else "none"
    return menu.value


def _table(source: Results) -> pd.DataFrame:
    table = source if isinstance(source, pd.DataFrame) else load_results(source)
    if not table.columns.is_unique:
        raise InputError(f"the columns need different names, not {checks.brief(list(table))}")
    return with_none_named(table.rename(columns=str))


def _roles(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The columns that can go up, and those that can go across or make lines, the likeliest first."""
    if table.empty:
        return [], []
    ends = {
        f"{name}_{end}"
        for name in table.columns
        if is_estimate(table, name)
        for end in ("low", "high")
    }
    names = [str(name) for name in table if name not in {*CONTEXT, *ends, "repeat", "seed"}]
    given = {"size", "variant", *parameters(table)}

    def suitability(name: str) -> tuple[bool, bool, bool, int]:
        column = table[name]
        is_amount = pd.api.types.is_any_real_numeric_dtype(column)
        spread = column.nunique() if name in given else 0
        return (
            name in given,
            name == "size" or (is_amount and spread > 1),
            name == "variant",
            spread,
        )

    keys = [name for name in names if table[name].map(pd.api.types.is_hashable).all()]
    numbers = [name for name in names if pd.api.types.is_numeric_dtype(table[name])]
    return sorted(numbers, key=given.__contains__), sorted(keys, key=suitability, reverse=True)


def _line_makers(table: pd.DataFrame, keys: list[str]) -> list[str | None]:
    """What may split the rows into lines, the likeliest first. None makes one line."""
    few = [name for name in keys if table[name].nunique() <= MOST_LINES]
    given = {"variant", *(parameters(table) or table.select_dtypes(exclude="number"))}
    likely = sorted(filter(given.__contains__, few), key=lambda name: _line_rank(table, name))
    return [*likely, None, *(name for name in few if name not in given)]


def _line_rank(table: pd.DataFrame, name: str) -> tuple[bool, bool, bool]:
    return name != "variant", table[name].nunique() < 2, pd.api.types.is_numeric_dtype(table[name])
