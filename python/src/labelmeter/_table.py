"""Columns by name, which print as a table."""

import html
import math
from typing import Any


def _shown(cell: Any, is_count: bool) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return "undefined"
    if isinstance(cell, float):
        return f"{cell:.0f}" if is_count and cell.is_integer() else f"{cell:.4f}"
    return str(cell) if str(cell).isprintable() else repr(str(cell))


class Table(dict[str, Any]):
    """Maps each column's name to its values. `pandas.DataFrame(table)` makes a frame of it."""

    def _lines(self) -> list[tuple[str, ...]]:
        columns = (
            [name, *(_shown(cell, name.endswith("support")) for cell in cells)]
            for name, cells in self.items()
        )
        return list(zip(*columns, strict=True))

    def __repr__(self) -> str:
        lines = self._lines()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        # Figures end in a digit.
        are_words = [
            any(isinstance(cell, str) and not cell[-1:].isdigit() for cell in cells) or at == 0
            for at, cells in enumerate(self.values())
        ]
        formats = (
            f"{{:{'<' if is_text else '>'}{n}}}"
            for is_text, n in zip(are_words, widths, strict=True)
        )
        template = "  ".join(formats)
        return "\n".join(template.format(*line).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def row(at: int, line: tuple[str, ...]) -> str:
            tag = "td" if at else "th"
            return "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in line)

        rows = "".join(f"<tr>{row(at, line)}</tr>" for at, line in enumerate(self._lines()))
        return f"<table>{rows}</table>"
