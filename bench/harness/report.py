"""Results as Markdown tables or as JSON."""

import json
from collections.abc import Sequence

from .figures import Figure
from .measure import Result
from .products import PEERS
from .targets import Verdict


def as_text(verdicts: Sequence[Verdict], results: Sequence[Result]) -> str:
    parts = [_targets(verdicts)]
    measured = [result for result in results if result.runs]
    names = {result.name for result in measured}
    if absent := [peer.name for peer in PEERS if peer.name not in names]:
        parts.append(f"Peers left out of this comparison: {', '.join(absent)}.")
    if measured:
        parts.append(_figures(measured))
    parts += [f"FAILED {error}" for result in results for error in result.errors]
    return "\n\n".join(parts)


def as_json(verdicts: Sequence[Verdict], results: Sequence[Result]) -> str:
    targets = [
        {
            "label": verdict.target.label,
            "ours": verdict.ours,
            "against": verdict.target.baseline.label,
            "peer": verdict.peer,
            "theirs": verdict.theirs,
            "ratio": verdict.ratio,
            "limit": verdict.target.limit,
            "met": verdict.met,
        }
        for verdict in verdicts
    ]
    products = [
        {
            "name": result.name,
            "version": result.version,
            "load": result.load,
            "median": {figure.name.lower(): result.median(figure) for figure in result.runs},
            "runs": {figure.name.lower(): values for figure, values in result.runs.items()},
            "errors": result.errors,
        }
        for result in results
    ]
    return json.dumps({"targets": targets, "products": products}, indent=2)


def _targets(verdicts: Sequence[Verdict]) -> str:
    rows = [
        [
            verdict.target.label,
            _number(verdict.ours),
            verdict.target.baseline.label + (f": {verdict.peer}" if verdict.peer else ""),
            _number(verdict.theirs),
            _ratio(verdict.ratio, ".2f"),
            _ratio(verdict.target.limit, "g"),
            {True: "met", False: "missed", None: "-"}[verdict.met],
        ]
        for verdict in verdicts
    ]
    return _table(["Figure", "Workstead", "Against", "Theirs", "Ratio", "Target", "Result"], rows)


def _figures(results: Sequence[Result]) -> str:
    rows = [
        [figure.value, *(_number(result.median(figure)) for result in results)]
        for figure in Figure
        if any(figure in result.runs for result in results)
    ]
    rows.append(["Load average afterwards", *(_number(result.load) for result in results)])
    return _table(["Figure", *(f"{result.name} {result.version}" for result in results)], rows)


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _ratio(value: float | None, style: str) -> str:
    if value is None:
        return "-"
    return f"{1 / value:{style}}× less" if value < 1 else f"{value:{style}}× as much"


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: Sequence[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [head, rule, *rows]))
