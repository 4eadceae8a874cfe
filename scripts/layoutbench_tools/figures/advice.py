"""How well the advice repeats, from the reports of results/repeat."""

from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median as middle

from ..report import Advice, Candidate, Report
from .common import MISSING, Table, code, find, find_all, median, report_in

LARGE_BYTES = 16_000_000  # a shape of 16 MiB may fall a row short

Question = tuple[str, str]  # a shape and a workload


def _reports(folder: Path, pattern: str) -> list[Report]:
    return [report_in(folder, path.stem) for path in sorted(folder.glob(f"{pattern}.json"))]


def _answers(reports: list[Report]) -> dict[Question, list[Advice]]:
    """Each run's advice on each question about much data."""
    answers: dict[Question, list[Advice]] = {}
    for report in reports:
        for shape in report.shapes:
            if shape.payload_bytes < LARGE_BYTES:
                continue
            for advice in report.advice_on(shape):
                answers.setdefault((shape.name, advice.workload), []).append(advice)
    return answers


def named(advice: Advice) -> str:
    return advice.winner.short_name if advice.winner else "cannot tell"


def _tally(answers: list[Advice]) -> str:
    said = [named(each) for each in answers]
    return ", ".join(f"{name} ({said.count(name)})" for name in dict.fromkeys(said)) or MISSING


def _span(values: Iterable[float], spell: Callable[[float], str] = "{:.0%}".format) -> str:
    ordered = sorted(values)
    if len(ordered) < 3:
        return ", ".join(map(spell, ordered)) or MISSING
    return f"{spell(ordered[0])} to {spell(ordered[-1])}, median {spell(middle(ordered))}"


def _break_evens(answers: list[Advice]) -> list[int]:
    return [each.break_even.passes for each in answers if each.break_even]


def prediction_errors(answers: list[Advice]) -> list[float]:
    return [x.predicted_s / x.measured_s - 1 for x in answers if x.predicted_s and x.measured_s]


def _verdict_on(twin: Candidate, advice: Advice) -> bool | None:
    """Whether the advice takes it for the equal of `flattened`."""
    if advice.winner is None:
        return None
    return advice.layout == "flattened" and twin in advice.ties


def _counts(verdicts: list[bool | None]) -> str:
    return ", ".join(str(verdicts.count(each)) for each in (True, None, False))


def _first_over_later(report: Report) -> list[float]:
    ratios = []
    for later in find_all(report.results, phase="upload", recipe="tuned"):
        same = {"shape": later.shape, "candidate": later.candidate, "phase": "upload"}
        first = find(report.results, first_call=True, **same)
        if first and later.bytes >= LARGE_BYTES:
            ratios.append(median(first) / median(later))
    return ratios


def questions(folder: Path) -> Table:
    loaded = _answers(_reports(folder, "loaded"))
    table = [["Shape", "Workload", "Advice", "Under load", "Break-evens", "Worst prediction"]]
    for question, answers in _answers(_reports(folder, "suite_*")).items():
        errors = prediction_errors(answers)
        table.append(
            [
                *map(code, question),
                _tally(answers),
                _tally(loaded.get(question, [])),
                ", ".join(map(str, _break_evens(answers))) or MISSING,
                f"{max(errors, key=abs):+.0%}" if errors else MISSING,
            ]
        )
    return table


def summary(folder: Path) -> Table:
    suites = _reports(folder, "suite_*")
    quiet = _answers(suites)
    winners = {question: {each.winner for each in answers} for question, answers in quiet.items()}
    same = sum(len(each) == 1 and None not in each for each in winners.values())
    loaded = [
        None if each.winner is None else winners[question] == {each.winner}
        for question, answers in _answers(_reports(folder, "loaded")).items()
        for each in answers
        if question in winners
    ]
    twins = [
        _verdict_on(twin.candidate, advice)
        for report in _reports(folder, "twins")
        for advice in report.advice
        for twin in advice.ranking
        if twin.layout != "flattened"
    ]
    repeated = [passes for each in quiet.values() if len(passes := _break_evens(each)) > 1]
    errors = [abs(error) for each in quiet.values() for error in prediction_errors(each)]
    table = [
        ["What", "Measured"],
        ["The suite's time", _span((x.context.wall_s for x in suites), "{:.0f} s".format)],
        [f"Questions with the same advice in {len(suites)} runs", f"{same} of {len(quiet)}"],
        ["Spread of a break-even", _span(max(each) / min(each) - 1 for each in repeated)],
        [
            'Under load: the same advice, "cannot tell", other advice',
            _counts(loaded),
        ],
        [
            'One layout under two names: a tie, "cannot tell", different',
            _counts(twins),
        ],
        ["The predicted total against the measured one", _span(errors)],
    ]
    for phase in ("upload", "download"):
        for limit in ("link", "host"):
            fractions = [
                each.binding_limit.fraction
                for report in suites
                for each in find_all(report.results, phase=phase, recipe="tuned")
                if each.bytes >= LARGE_BYTES
                and each.binding_limit
                and each.binding_limit.name == limit
            ]
            table.append(
                [
                    f"Later {phase}s, of the limit where the {limit} is the lower one",
                    _span(fractions),
                ]
            )
    ratios = [ratio for report in suites for ratio in _first_over_later(report)]
    return [*table, ["A first upload against a later one", _span(ratios, "{:.2f}x".format)]]
