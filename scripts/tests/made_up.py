"""Made-up reports, as the JSON documents that the program writes."""

import copy
import json
import random
import statistics

from layoutbench_tools.plot.style import LAYOUT_COLOURS

LAYOUTS = list(LAYOUT_COLOURS)
WORKLOADS = ["scale", "reduce", "matvec", "walk", "gather", "chase"]
PASSES = 100


def shape(name="uniform:1-31", rows=4_194_304, mean=16, longest=31, **changes):
    return {
        "name": name, "spec": name, "read_as": None, "sweep": None, "rows": rows,
        "elements": rows * mean, "min_length": 1, "max_length": longest, "empty_rows": 0,
        "payload_bytes": 4 * rows * mean, "height": 0, "width": 0,
    } | changes  # fmt: skip


def measurement(of, phase, seconds, rng, workload=None):
    kernel = phase == "kernel"
    spread, count = (0.003, 12) if kernel else (0.05, rng.randint(1, 5))
    samples = [seconds * rng.lognormvariate(0, spread) for _ in range(count)]
    moved = 0 if phase in ("allocate", "free") else of["payload_bytes"]
    limited = moved and workload not in ("gather", "chase")
    return {
        "shape": of["name"], "type": "f32", "phase": phase, "workload": workload, "status": "ok",
        "reason": None, "verified": True, "samples_s": samples,
        "median_s": statistics.median(samples), "noise": spread if count > 1 else None,
        "stopped_by": "confidence", "bytes": moved,
        "fraction_of_limit": moved / seconds / (3e12 if kernel else 5e10) if limited else None,
        "source": "nested", "cache": "cold" if kernel else None, "throttled_samples": 0,
        "device_busy": False,
    }  # fmt: skip


def spoil(item, status, reason):
    item.update(status=status, reason=reason, verified=False, samples_s=[], median_s=None)
    item.update(noise=None, stopped_by=None, fraction_of_limit=None)


def results(of, layout, recipe, workloads, rng):
    """One candidate's results, with roughly the proportions of a real GPU."""
    layout, _, fields = layout.partition("/")
    payload, pointers = of["payload_bytes"], "pointer" in layout
    per_row = pointers and recipe == "textbook"
    padded = layout in ("pitched", "embedded", "padded", "transposed")
    tables = of["rows"] * (16 if pointers else 4)
    held = tables + (4 * of["rows"] * of["max_length"] if padded else payload)
    common = {
        "layout": layout, "fields": fields or None, "recipe": recipe,
        "schedule": None, "chosen_schedule": None,
        "device_bytes": held + 448 * of["rows"] * per_row, "table_bytes": tables, "capacity": None,
        "first_call": False, "extrapolated": False, "modelled_placement": False, "reads": None,
        "in_place": False, "first_pass_s": None, "later_pass_s": None, "output_s": None,
        "next_download_s": None, "launch": None, "pitch_bytes": None, "borrow_s": None,
        "race": None, "host_read_gbps": None, "binding_limit": None,
    }  # fmt: skip
    short_cut = per_row and of["rows"] > 10_000
    calls = 4e-6 * of["rows"] * per_row
    move = calls + 1e-5 + payload / (rng.uniform(3e10, 4.5e10) if recipe == "tuned" else 4e9)
    found = [
        measurement(of, phase, seconds * (1 + first), rng)
        | common
        | {"first_call": first, "extrapolated": short_cut}
        for phase, seconds, firsts in [
            ("allocate", calls + 1e-4, [False]),
            ("upload", move, [True, False]),
            ("download", move, [True, False]),
            ("free", calls + 1e-4, [True, False]),
        ]
        for first in firsts
    ]
    for item in found:
        if item["phase"] == "upload":
            item.update(host_read_gbps=45.0, binding_limit={"name": "host", "fraction": 0.87})
    for workload in workloads:
        speed = random.Random(layout + workload).uniform(0.2, 0.95) / (1 + per_row)
        seconds = 5e-6 + payload / 3e12 / speed
        item = common | {"modelled_placement": short_cut, "in_place": workload == "scale"}
        if workload in ("gather", "chase"):
            seconds = 3e-4 * (1 + pointers + (layout == "flattened"))
            item["reads"] = 1000 if workload == "chase" else 10**7
        else:
            item.update(schedule="auto", chosen_schedule="subwarp", later_pass_s=seconds)
        found.append(measurement(of, "kernel", seconds, rng, workload) | item)
    if held > 8e10:
        for item in found:
            spoil(item, "skipped", "needs more than the device's 80 GB")
    return found


def choice(item):
    return {key: item[key] for key in ("layout", "fields", "recipe")}


def total_time(found, workload):
    times = {
        item["phase"]: item["median_s"]
        for item in reversed(found)
        if item["workload"] in (None, workload)
    }
    parts = {f"{phase}_s": times[phase] for phase in ("allocate", "upload", "download", "free")}
    parts["kernels_s"] = PASSES * times["kernel"]
    total = sum(parts.values())
    return parts | {
        **choice(found[0]), "total_s": total,
        "noise_s": 0.03 * total, "later_pass_s": times["kernel"], "repeated_s": 0.9 * total,
        "device_bytes": found[0]["device_bytes"], "extrapolated": found[0]["extrapolated"],
        "modelled_placement": found[-1]["modelled_placement"],
        "convert_in_s": None, "convert_back_s": None,
    }  # fmt: skip


def lead(ranking):
    plain = (x for x in ranking if x["layout"] == "flattened" and x["fields"] in (None, "aos"))
    return next((entry["total_s"] / ranking[0]["total_s"] for entry in plain), None)


def advice(of, workload, candidates):
    entries = [total_time(found, workload) for found in candidates if found[0]["status"] == "ok"]
    best, *others = ranking = sorted(entries, key=lambda each: each["total_s"])
    rivals = [
        choice(other)
        | dict.fromkeys(
            ("passes", "least_passes", "most_passes"),
            PASSES + 1 + int((other["total_s"] - best["total_s"]) / gain),
        )
        for other in others
        if (gain := best["later_pass_s"] - other["later_pass_s"]) > 0.02 * best["later_pass_s"]
    ]
    return {
        **choice(best), "lead_over_flattened": lead(ranking), "shape": of["name"],
        "workload": workload, "passes": PASSES, "predicted_s": best["total_s"],
        "measured_s": 1.03 * best["total_s"], "ties": [], "uploads": 1,
        "contenders": [choice(best)],
        "break_even": min(rivals, key=lambda rival: rival["passes"], default=None),
        "reason": "its upload is faster", "ranking": ranking,
        "lines": [f"For {of['name']}, use {best['layout']}.", "Its upload is faster."],
        "code": f"layouts::{best['layout']}<float> rows(host);",
    }  # fmt: skip


def withdraw(advice):
    nothing = ("layout", "fields", "recipe", "predicted_s", "measured_s", "break_even", "code")
    advice.update(
        dict.fromkeys(nothing),
        lead_over_flattened=None,
        lines=["Cannot tell which layout is best."],
    )


def report(
    shapes=None,
    layouts=("double_pointer", "flattened"),
    recipes=("textbook", "tuned"),
    workloads=("scale", "chase"),
    device="Made-up GPU",
):
    rng = random.Random(device)
    document = {
        "schema_version": 2, "complete": True,
        "context": {
            "backend": "cuda", "device": device, "versions": {"cuda": "13.0"},
            "git_commit": "0123abc", "command": "layoutbench", "seed": 1, "host_threads": 16,
            "wall_s": 60.0, "host_cpu": "Made-up CPU", "date": "2026-01-01T00:00:00Z",
            "cache_bytes": 50 << 20,
        },
        "ceilings": {
            "device_read_gbps": 3000.0, "device_copy_gbps": 2800.0, "upload_gbps": 50.0,
            "download_gbps": None,
        },
        "shapes": shapes or [shape()], "results": [], "peers": [], "advice": [],
    }  # fmt: skip
    for of in document["shapes"]:
        candidates = [results(of, a, b, workloads, rng) for a in layouts for b in recipes]
        document["results"] += [item for found in candidates for item in found]
        streaming = [name for name in workloads if name not in ("gather", "chase")]
        document["advice"] += [advice(of, name, candidates) for name in streaming]
        peer = measurement(of, "upload", 1e-5 + of["payload_bytes"] / 2e10, rng)
        peer["device_bytes"] = None
        document["peers"].append(peer | {"name": "all threads flatten", "pack_gbps": 30.0})
    return document


def default_suite(**options):
    shapes = [
        shape(),
        shape("uniform:1-511", 262_144, 256, 511),
        shape("powerlaw:1.2", 3_000_000, 22, 1_000_000),
        shape("matrices:4x4", 4_194_304, 16, 16, height=4, width=4),
        shape("five matrices", 5, 16, 16, height=4, width=4),
        shape("fixed:5", 4, 5, 5),
    ]
    return report(shapes, LAYOUTS, workloads=WORKLOADS, **options)


def sweeps(**options):
    lengths = [shape(f"fixed:{n}", 2**22 // n, n, n, sweep="length") for n in (4, 64, 1024)]
    sizes = [
        shape(f"skewed, {rows} rows", rows, 16, 10**5, spec="skewed", sweep="size")
        for rows in (2**6, 2**14, 2**22)
    ]
    return report(lengths + sizes, **options)


def retimed(document, factor):
    """A copy in which each result's times are multiplied by factor(result)."""
    document = copy.deepcopy(document)
    for item in document["results"]:
        if item["status"] == "ok":
            by = factor(item)
            item["samples_s"] = [sample * by for sample in item["samples_s"]]
            item["median_s"] *= by
    return document


def find(document, **fields):
    return next(item for item in document["results"] if fields.items() <= item.items())


def write(document, path):
    path.write_text(json.dumps(document))
    return str(path)
