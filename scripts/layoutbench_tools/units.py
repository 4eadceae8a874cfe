"""Quantities as people read them: three significant digits and a unit."""

from collections.abc import Callable

import numpy as np


def number(value: float) -> str:
    if value >= 100:
        return f"{value:,.0f}"
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def _scaled(value: float, step: int, units: list[str]) -> str:
    for unit in units[:-1]:
        if round(value) < step:
            return f"{number(value)} {unit}"
        value /= step
    return f"{number(value)} {units[-1]}"


def seconds(value: float) -> str:
    return _scaled(value * 1e9, 1000, ["ns", "µs", "ms", "s"])


def size(value: float) -> str:
    return _scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"])


def bandwidth(bytes_per_second: float) -> str:
    return f"{number(bytes_per_second / 1e9)} GB/s"


def frequency(per_second: float) -> str:
    return _scaled(per_second / 1e3, 1000, ["k/s", "M/s", "G/s"])


def ratio(value: float) -> str:
    return f"{number(value)}×"


def percent(fraction: float) -> str:
    if 0 < fraction < 0.001:
        return "<0.1%"
    return f"{fraction:.1%}" if 0 < fraction < 0.0995 else f"{fraction:.0%}"


def span(low: float, high: float, show: Callable[[float], str]) -> str:
    """One figure where both ends read the same."""
    return " to ".join(dict.fromkeys([show(low), show(high)]))


def count(value: int, singular: str, plural: str) -> str:
    return f"{value:,} {singular if value == 1 else plural}"
