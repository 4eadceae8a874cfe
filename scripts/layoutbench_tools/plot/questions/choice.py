"""The map: for each shape and workload, the layout to take and its lead over `flattened`."""

from collections import Counter

from ... import units
from ...report import Advice, Report, Shape, caveats
from .. import terms
from ..charts import Answer, Cell, Map, MapRow, Topic
from .common import payload, row_count, work

MOST_ALIGNED = 7  # workloads that can have a column each
PACKED = 4  # cells in a line otherwise


def which_layout(report: Report) -> Answer | None:
    chart = map_of(report)
    if not chart.rows:
        return None
    passes = " or ".join(dict.fromkeys(map(work, report.advice)))
    return Answer(
        Topic("map", "Which layout?", ""),
        _title(chart.data),
        f"Each cell names the layout to use, and is coloured if that beats flattened. "
        f"Times run from allocating to freeing, with {passes}",
        chart,
    )


def map_of(report: Report) -> Map:
    """A well filled grid has a column for each workload. A sparse one would be mostly gaps."""
    shapes = [shape for shape in report.shapes if report.advice_on(shape)]
    workloads = list(dict.fromkeys(advice.workload for advice in report.advice))
    aligned = (
        len(shapes) > 1
        and len(workloads) <= MOST_ALIGNED
        and 2 * len(report.advice) > len(shapes) * len(workloads)
    )
    glosses = terms.workloads(report)
    rows = []
    for shape in shapes:
        cells = {a.workload: _cell(a, glosses.get(a.workload, "")) for a in report.advice_on(shape)}
        places = [cells.get(name) for name in (workloads if aligned else cells)]
        rows.append(MapRow(shape.name, (_rows(shape), payload(report, shape)), places))
    longest = max((len(row.cells) for row in rows), default=1)
    winners = [advice.winner.full_layout for advice in report.advice if advice.winner]
    legend = terms.layouts(["flattened", *winners])
    return Map(rows, longest if aligned else min(longest, PACKED), legend)


def _rows(shape: Shape) -> str:
    if shape.height:
        return row_count(shape)
    return f"{row_count(shape)} of {units.span(shape.min_length, shape.max_length, units.number)}"


def _cell(advice: Advice, gloss: str) -> Cell:
    where = (advice.shape, advice.workload, gloss)
    if not advice.winner:
        return Cell(*where, None, f"{len(advice.contenders)} could still win")
    lead, doubts = advice.lead_over_flattened, caveats(advice.total_time_of(advice.winner))
    if len({entry.full_layout for entry in advice.ranking}) == 1:
        return Cell(*where, advice.winner, "the only layout", None, doubts)
    if lead and lead > 1 and advice.plain_flattened:
        doubts = list(dict.fromkeys(doubts + caveats(advice.plain_flattened)))
        return Cell(*where, advice.winner, f"{units.ratio(lead)} as fast", lead, doubts)
    return Cell(*where, advice.winner, _remark(advice), lead, doubts)


def _remark(advice: Advice) -> str:
    """For a winner with no lead over `flattened`."""
    if not advice.plain_flattened:
        return "flattened not ranked"
    if advice.plain_flattened.candidate != advice.winner:
        return "no lead over flattened"
    if advice.ties:
        return f"simplest of {len(advice.ties) + 1} in a tie"
    return "fastest" if advice.winner == advice.ranking[0].candidate else "near the fastest"


def _title(cells: list[Cell]) -> str:
    def share(count: int) -> str:
        return f"in {count} of {len(cells)} cases" if len(cells) > 1 else f"on {cells[0].workload}"

    clauses = []
    level = sum(cell.lead == 1 for cell in cells)
    leading = [cell for cell in cells if cell.leads]
    [(commonest, wins)] = Counter(c.verdict for c in cells if c.winner).most_common(1) or [("", 0)]
    mostly_level = level > 1 and level >= wins
    if mostly_level:
        clauses.append(f"flattened wins or ties {share(level)}")
    elif wins > 1 or (wins and not leading):
        clauses.append(f"{commonest} is the choice {share(wins)}")
    if leading:
        best = max(leading, key=lambda cell: cell.lead or 0)
        doubts = f" ({', '.join(best.caveats)})" if best.caveats else ""
        gloss = f" ({best.gloss})" if best.gloss else ""
        clauses.append(
            f"{best.verdict} is {'up to ' * (len(leading) > 1)}{best.remark}"
            f"{' as flattened' * (not mostly_level)}{doubts}, on {best.workload}{gloss}"
        )
    if undecided := sum(not cell.winner for cell in cells):
        clauses.append(f"too noisy to tell {f'in {undecided}' if clauses else share(undecided)}")
    return "; ".join(clauses)
