"""Fits an architecture's tuning table to what time_candidates measured, and says how well it
chooses on the shapes that were held out: each third one."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..command import InputError, run_command
from .fit import KERNELS, PARTS, Floats, Model, fit, slowdowns, terms_of

CASE = ["file", "shape", "mib", "element_bytes", "layout", "workload"]
ALGORITHMS = ("reduce", "transform", "visit")
KERNEL_NAMES = [
    f"{kernel}, {rows} rows"
    for kernel in (*(f"{each} by groups" for each in ALGORITHMS), "reduce alone", "reduce singly")
    for rows in ("contiguous", "interleaved")
] + [
    f"{algorithm} by tiles, {rows} rows"
    for algorithm in ALGORITHMS
    for rows in ("flat", "packed", "scattered", "interleaved")
]


def read(files: Sequence[Path]) -> pd.DataFrame:
    try:
        times = pd.concat([pd.read_csv(file).assign(file=str(file)) for file in files])
        times["case"] = times.groupby(CASE, sort=False).ngroup()
        architectures = times["architecture"].nunique()
    except (KeyError, ValueError) as error:
        raise InputError(f"these are not the output of time_candidates: {error}") from error
    if architectures != 1:
        raise InputError("the files must hold the times of one architecture")
    by_case: pd.DataFrame = times.sort_values("case", kind="stable", ignore_index=True)
    return by_case


def verdict(times: pd.DataFrame, expected: Floats) -> str:
    cases = times.groupby("case")[["file", "mib"]].first()
    behind = slowdowns(times, expected)
    lines = []
    for file, own in cases.groupby("file"):
        for sizes, large in (("from 16 MiB", True), ("under 16 MiB", False)):
            found = behind[own.index[(own["mib"] >= 16) == large]]
            lines.append(
                f"  {file}, {sizes}: of {len(found)} cases, {(found <= 1.05).mean():.1%} within 5% "
                f"and {(found <= 1.1).mean():.1%} within 10%; the worst takes {found.max():.2f}x"
            )
    return "\n".join(lines)


def header(times: pd.DataFrame, costs: Floats) -> str:
    architecture = times["architecture"].iloc[0]
    lines = []
    for name, own in zip(KERNEL_NAMES, costs, strict=True):
        by_term = dict(zip(terms_of(times), own, strict=True))
        parts = (", ".join(f"{by_term[t]:.3g}" for t in terms_of(times, part)) for part in PARTS)
        serial, latency, issue, memory = (f"{{{part}}}" for part in parts)
        lines.append(
            f"    // {name}\n    {{{serial}, {latency},\n     {issue},\n     {memory}}},\n"
        )
    return f"""\
// Written by scripts/tune.py. Serial costs and latencies are in microseconds, issue costs in
// cycles, and memory costs in multiples of the time at the peak rate.
#pragma once

#include "layouts/schedule/tuning.hpp"

namespace layouts::detail {{

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)
inline constexpr tuning tuning_sm_{architecture}{{{architecture}, {{{{
{"".join(lines)}}}}}}};
// NOLINTEND(modernize-use-std-numbers)
// clang-format on

}}  // namespace layouts::detail
"""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, nargs="+", help="CSV files from time_candidates")
    parser.add_argument(
        "-o", "--output", type=Path, help="the header to write; without it, nothing is fitted"
    )
    parser.add_argument(
        "--steps", type=int, default=400, help="the most in each stage of the search (default: 400)"
    )
    options = parser.parse_args(arguments)

    def tune() -> int:
        times = read(options.times)
        print("The table that was built in, on all shapes:")
        print(verdict(times, times["expected_us"].to_numpy(float)))
        if options.output is None:
            return 0
        held = times["shape"] % 3 == 2
        if times.loc[~held, "kernel"].nunique() < KERNELS or not held.any():
            raise InputError("some kernels have no times yet; measure more shapes")
        costs = fit(times[~held], options.steps)
        options.output.write_text(header(times, costs), "utf-8")
        print("The new table, on the shapes that were held out:")
        print(verdict(times[held], Model(times[held]).microseconds(costs)))
        return 0

    return run_command(tune)
