"""Whether a change is real: larger than the samples' noise and than the drift between runs."""

import math
import warnings
from dataclasses import dataclass
from enum import Enum

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist

from ..report import Result, caveats
from .matching import Pair

FALSE_ALARMS = 0.05  # the chance that noise alone yields any faster or slower verdict
TRIM = 0.2  # of the samples at each end, so that a stray one decides nothing
MIN_PAIRS_FOR_SCATTER = 8
KERNEL_PHASES = ("kernel", "convert_in", "convert_back")  # timed by the device
# However short it is, a phase moves this much between runs.
KERNEL_JITTER_S = 1e-6
HOST_JITTER_S = 20e-6


class Verdict(Enum):
    FAILED = "newly failed"
    SLOWER = "slower"
    FASTER = "faster"
    UNCLEAR = "unclear"
    SAME = "same"
    UNTIMED = "not timed"


@dataclass(frozen=True)
class Tolerance:
    """Fractions of the old time."""

    threshold: float = 0.05
    kernel_drift: float = 0.02
    host_drift: float = 0.5


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    verdict: Verdict
    change: float | None = None  # of the median: 0.1 is 10% slower
    notable: bool = False
    regression: bool = False
    drift: float | None = None  # the change that two runs of one build may show
    cleared: bool = False  # shown not to be slower by more than the threshold


def judge(pairs: list[Pair], tolerance: Tolerance, kernels_on_host: bool) -> list[Comparison]:
    """One comparison for each pair that has both results, and for each new failure."""
    comparisons = []
    groups: dict[tuple[str, bool], list[tuple[Result, Result]]] = {}
    for old, new in pairs:
        if new.status == "failed" and (old is None or old.status != "failed"):
            comparisons.append(Comparison(Pair(old, new), Verdict.FAILED, None, True, True))
        elif old and old.median_s and new.median_s:
            groups.setdefault((new.phase, new.first_call), []).append((old, new))
        elif old:
            notable = old.status != new.status or new.status == "failed"
            comparisons.append(Comparison(Pair(old, new), Verdict.UNTIMED, None, notable))

    # Bonferroni: the comparisons share the chance of a false alarm.
    alpha = FALSE_ALARMS / max(1, sum(map(len, groups.values())))
    for (phase, _), group in groups.items():
        # A GPU's kernels repeat well, so scatter among them is a change and not drift.
        scatter = _scatter(group, alpha) if phase not in KERNEL_PHASES or kernels_on_host else 0
        comparisons += [_compare(old, new, tolerance, scatter, alpha) for old, new in group]
    return comparisons


def _log_ratio(old: Result, new: Result) -> float:
    assert old.median_s
    assert new.median_s
    return math.log(new.median_s / old.median_s)


def _scatter(group: list[tuple[Result, Result]], alpha: float) -> float:
    """How far these two runs' own disagreement can carry a log ratio.

    The scale is Rousseeuw and Croux's Qn, which a real shift of any part of the group leaves small.
    """
    if len(group) < MIN_PAIRS_FOR_SCATTER:
        return 0
    distances = pdist(np.array([[_log_ratio(old, new)] for old, new in group]))
    return float(2.219 * np.quantile(distances, 0.25) * stats.norm.isf(alpha / 2))


def _compare(
    old: Result, new: Result, tolerance: Tolerance, scatter: float, alpha: float
) -> Comparison:
    assert old.median_s
    if new.phase in KERNEL_PHASES:
        allowed = max(tolerance.kernel_drift, KERNEL_JITTER_S / old.median_s)
    else:
        allowed = max(tolerance.host_drift, HOST_JITTER_S / old.median_s)
    drift = max(math.log1p(allowed), scatter)
    verdict, cleared = _verdict(old, new, drift, math.log1p(tolerance.threshold), alpha)
    change = math.expm1(_log_ratio(old, new))
    notable = verdict is not Verdict.SAME and abs(_log_ratio(old, new)) > drift
    regression = verdict is Verdict.SLOWER and change > tolerance.threshold
    pair = Pair(old, new)
    return Comparison(pair, verdict, change, notable, regression, math.expm1(drift), cleared)


def _verdict(
    old: Result, new: Result, drift: float, threshold: float, alpha: float
) -> tuple[Verdict, bool]:
    """And whether a slowdown past the threshold is ruled out."""
    if (old.samples_s, old.median_s) == (new.samples_s, new.median_s):
        return Verdict.SAME, True
    if min(len(old.samples_s), len(new.samples_s)) < 2:
        return Verdict.UNCLEAR, False
    if old.disturbed or new.disturbed or caveats(old) != caveats(new):
        return Verdict.UNCLEAR, False

    # Yuen's test and not ranks, which prove nothing from a handful of samples.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of equal samples
        test = stats.ttest_ind(
            np.log(new.samples_s), np.log(old.samples_s), equal_var=False, trim=TRIM
        )
        strict = test.confidence_interval(1 - alpha)
        plain = test.confidence_interval(1 - FALSE_ALARMS)
    shift = _log_ratio(old, new)
    cleared = bool(max(plain.high, shift) < threshold)
    if min(strict.low, shift) > drift:
        return Verdict.SLOWER, cleared
    if max(strict.high, shift) < -drift:
        return Verdict.FASTER, True
    if max(-plain.low, plain.high, abs(shift)) < threshold:
        return Verdict.SAME, True
    return Verdict.UNCLEAR, cleared
