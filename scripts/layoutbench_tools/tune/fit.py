"""The costs under which the model of layouts/schedule/cost_model.hpp chooses best."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize

Floats = NDArray[np.float64]

KERNELS = 22
PARTS = ("serial", "latency", "issue", "memory")
UNTIMED = 2.5  # what a candidate that seemed hopeless is taken to need, over the best one's time


def terms_of(times: pd.DataFrame, part: str = "") -> list[str]:
    return [name for name in times.columns if name.startswith(part or PARTS)]


class Model:
    """`times` has a line for each candidate, and those of one `case` are neighbours."""

    def __init__(self, times: pd.DataFrame) -> None:
        self.counts = times[terms_of(times)].to_numpy(float)
        self.kernel = times["kernel"].to_numpy()
        self.in_part = np.array(
            [[name.startswith(part) for part in PARTS] for name in terms_of(times)], float
        )

    def parts(self, costs: Floats) -> Floats:
        parts: Floats = (self.counts * costs[self.kernel]) @ self.in_part
        return parts

    def microseconds(self, costs: Floats) -> Floats:
        parts = self.parts(costs)
        return parts[:, 0] + _overlapped(parts)

    def gradient(self, costs: Floats, by_log_time: Floats) -> Floats:
        parts = self.parts(costs)
        overlapped = _overlapped(parts)
        by_part = (parts / overlapped[:, None]) ** 3
        by_part[:, 0] = 1
        by_part *= (by_log_time / (parts[:, 0] + overlapped))[:, None]
        by_term = self.counts * (by_part @ self.in_part.T)
        return np.stack([np.bincount(self.kernel, term, KERNELS) for term in by_term.T], axis=1)


def _overlapped(parts: Floats) -> Floats:
    squares = parts[:, 1:] ** 2
    overlapped: Floats = ((squares * squares).sum(axis=1) + 1e-9) ** 0.25
    return overlapped


class _Loss:
    """The error of the times, and what the choices lose. Both are in logarithms."""

    def __init__(self, times: pd.DataFrame) -> None:
        self.model = Model(times)
        self.case = pd.factorize(times["case"])[0]
        self.firsts = np.flatnonzero(np.diff(self.case, prepend=-1))
        best = times.groupby("case")["us"].transform("min")
        self.measured = np.log(times["us"].fillna(UNTIMED * best)).to_numpy()
        behind = self.measured - np.log(best.to_numpy())
        self.regret = behind + 0.05 * np.clip(behind / 0.03 - 1, 0, 1)
        # Small inputs are noisy, and the times of slow candidates and unfit layouts matter little.
        self.worth = np.where(times["mib"] >= 16, 1, 0.4)
        # Most programs use `flattened`, and every other layout is measured against it.
        self.worth = self.worth * np.where(times["layout"] == "flattened", 4, 1)
        # Few shapes have matvec, so each counts for more.
        self.worth = self.worth * np.where(times["workload"] == "matvec", 6, 1)
        unfit = best.to_numpy() / (4 + 0.7 * times["mib"].to_numpy()) / 4
        self.weight = times["us"].notna().to_numpy() * self.worth
        self.weight /= (1 + (behind / 0.3) ** 2) * (1 + unfit**2)

    def _in_case(self, values: Floats) -> Floats:
        sums: Floats = np.add.reduceat(values, self.firsts)[self.case]
        return sums

    def __call__(self, costs: Floats, choosing: float, softness: float) -> tuple[float, Floats]:
        expected = np.log(self.model.microseconds(costs))
        # An error that all of a case's candidates share changes no choice, and is mostly forgiven.
        share = 0.8 * self.weight / self._in_case(self.weight)
        error = expected - self.measured
        error -= self._in_case(share * error)
        size = np.hypot(error, 0.03)
        slope = self.weight * error / size
        slope -= share * self._in_case(slope)

        least = np.minimum.reduceat(expected, self.firsts)[self.case]
        chance = np.exp((least - expected) / softness)
        chance /= self._in_case(chance)
        lost = chance * self.regret
        slope -= choosing * self.worth * (lost - chance * self._in_case(lost)) / softness
        loss = self.weight @ size + choosing * self.worth @ lost
        return float(loss), self.model.gradient(costs, slope)


def fit(times: pd.DataFrame, steps: int) -> Floats:
    """A line of costs for each kernel."""
    loss = _Loss(times)
    terms = terms_of(times)
    # Each cost is sought in units that would make it the whole of a time.
    shares = times[terms].div(np.exp(loss.measured), axis=0)
    usual = shares.where(shares > 0).groupby(times["kernel"]).quantile(0.9)
    unit = (1 / usual.reindex(range(KERNELS))).fillna(0).to_numpy()
    # No kernel moves its bytes for nothing, even if it was never bound by that.
    least = np.zeros_like(unit)
    column = terms.index("memory_0")
    np.divide(0.5, unit[:, column], out=least[:, column], where=unit[:, column] > 0)

    def objective(scaled: Floats, choosing: float, softness: float) -> tuple[float, Floats]:
        value, gradient = loss(scaled.reshape(unit.shape) * unit, choosing, softness)
        thrift = 0.3  # which sends the costs that explain nothing to zero
        return value + thrift * float(scaled.sum()), (gradient * unit).ravel() + thrift

    scaled = np.full(unit.size, 0.25)
    for stage in ((0.0, 0.1), (5.0, 0.04), (10.0, 0.025)):
        scaled = minimize(
            objective,
            scaled,
            args=stage,
            jac=True,
            method="L-BFGS-B",
            bounds=[(low, np.inf) for low in least.ravel()],
            options={"maxiter": steps},
        ).x
    costs: Floats = scaled.reshape(unit.shape) * unit
    return costs


def slowdowns(times: pd.DataFrame, expected: Floats) -> "pd.Series[float]":
    """For each case, the time of the candidate that `auto` takes over that of the best schedule."""
    best = times.groupby("case")["us"].transform("min")
    ranked = times.assign(expected=expected, us=times["us"].fillna(UNTIMED * best))
    schedules = ranked.sort_values("expected").drop_duplicates(["case", "schedule"])
    by_case = schedules.groupby("case")["us"]
    slowdown: pd.Series[float] = by_case.first() / by_case.min()
    return slowdown
