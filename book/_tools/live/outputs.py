"""In the browser, turns what a cell does into outputs for the page.

The kinds are "text", "error", "verdict" and "status", which hold plain text, and "table" and
"figure", which hold JSON. None is HTML, so whatever a reader prints stays text.
"""

import contextlib
import io
import json
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

Send = Callable[[str, str], None]
_MAX_TEXT = 20_000  # characters; an endless loop may print
_MAX_ROWS = 200


class Text(io.StringIO):
    """Printed text, up to a limit."""

    def write(self, text: str) -> int:
        room = _MAX_TEXT - self.tell()
        if room > 0:
            super().write(text[:room] + ("\n(The rest is left out.)" if len(text) >= room else ""))
        return len(text)


class _Stream(Text):
    """Sends each line as it is printed, and a progress bar as the status."""

    def __init__(self, send: Send, is_shown: bool) -> None:
        super().__init__()
        self._send, self._is_shown, self._sent = send, is_shown, 0

    def write(self, text: str) -> int:
        if text.startswith("\r"):
            self._send("status", f"Running… {text.partition(']')[2].strip()}")
        elif self._is_shown:
            super().write(text)
            if "\n" in text:
                self.flush()
        return len(text)

    def flush(self) -> None:
        if self.tell() > self._sent:
            self._send("text", self.getvalue()[self._sent :])
            self._sent = self.tell()


@contextlib.contextmanager
def captured(send: Send, is_shown: bool) -> Iterator[Callable[[Any], None]]:
    """Catch what is printed and drawn. This yields a function to show the cell's value."""
    stream = _Stream(send, is_shown)

    def show(value: Any) -> None:
        if not is_shown:
            return
        stream.flush()
        figures = _open_figures()
        for figure in figures:
            from lossbounds.notebook import _figures

            send("figure", json.dumps(_figures._frame(figure)))
        if rows := _as_table(value):
            send("table", json.dumps(rows))
        elif value is not None and not (
            figures and "matplotlib" in repr(value) + repr(type(value))
        ):
            print(repr(value), file=stream)

    with contextlib.redirect_stdout(stream), contextlib.redirect_stderr(stream):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")  # plt.show()
            warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}")
            try:
                yield show
            finally:
                stream.flush()
                if _open_figures():
                    sys.modules["matplotlib.pyplot"].close("all")


def _open_figures() -> list[Any]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return [pyplot.figure(number) for number in pyplot.get_fignums()] if pyplot else []


def _as_table(value: Any) -> dict[str, Any] | None:
    if "pandas" not in sys.modules:
        return None
    from lossbounds.notebook._tables import Table, table

    if isinstance(value, sys.modules["pandas"].DataFrame):
        value = table(value, ".6g")
    if not isinstance(value, Table):
        return None
    rows = list(zip(*value.columns, strict=True))
    left_out = f" Only the first {_MAX_ROWS} rows are shown." if len(rows) > _MAX_ROWS + 1 else ""
    return {"rows": rows[: _MAX_ROWS + 1], "areText": value.are_text, "note": value.note + left_out}


def file_name(step: dict[str, Any]) -> str:
    return f"<cell {step['id']}>"


def explained(error: BaseException, steps: list[dict[str, Any]]) -> str:
    """The reader's own line, and the message."""
    places: list[tuple[Any, Any]] = []  # a file and a line, from the outermost call inwards
    cause: BaseException | None = error
    while cause is not None:
        places += [
            (each.filename, each.lineno) for each in traceback.extract_tb(cause.__traceback__)
        ]
        if isinstance(cause, SyntaxError):
            places.append((cause.filename, cause.lineno))
        cause = cause.__cause__
    message = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    if isinstance(error, ConnectionError):
        return f"Python {error}"

    sources = {file_name(step): step["source"].splitlines() for step in steps}
    places = [(file, line) for file, line in places if file in sources and line]
    own = [place for place in places if place[0] == file_name(steps[-1])]
    if not places:
        return message
    file, line = (own or places)[-1]
    text = "".join(sources[file][line - 1 : line]).strip()
    return f"Line {line}{'' if own else ' of an earlier cell'}:  {text}\n{message}"
