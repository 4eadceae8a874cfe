"""A report, typed, and the one way to load it. report.schema.json describes the file."""

import json
import sys
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from .command import STANDARD_STREAM, InputError

SCHEMA_VERSION = 2

Phase = Literal["allocate", "upload", "convert_in", "kernel", "convert_back", "download", "free"]
Status = Literal["ok", "skipped", "failed"]


@dataclass(frozen=True)
class Context:
    backend: str
    device: str | None
    versions: dict[str, str | None]
    git_commit: str | None
    command: str | None
    seed: int
    host_threads: int
    wall_s: float
    host_cpu: str | None
    date: str | None
    cache_bytes: int

    @property
    def machine(self) -> str:
        return f"{self.device or 'unknown device'} ({self.backend})"


@dataclass(frozen=True)
class Ceilings:
    device_read_gbps: float | None
    device_copy_gbps: float | None
    upload_gbps: float | None
    download_gbps: float | None


@dataclass(frozen=True)
class Shape:
    name: str
    spec: str
    read_as: str | None
    sweep: str | None
    rows: int
    elements: int
    min_length: int
    max_length: int
    empty_rows: int
    payload_bytes: int
    height: int
    width: int


@dataclass(frozen=True)
class Candidate:
    layout: str
    recipe: str
    fields: str | None = field(default=None, kw_only=True)  # of records: aos, soa or tiled

    @property
    def candidate(self) -> "Candidate":
        """Without what a subclass adds, to serve as a key."""
        return Candidate(self.layout, self.recipe, fields=self.fields)

    @property
    def full_layout(self) -> str:
        """With its fields, as in flattened/soa."""
        return f"{self.layout}/{self.fields}" if self.fields else self.layout

    @property
    def is_plain_flattened(self) -> bool:
        """What the other layouts are measured against: `flattened`, with whole structs."""
        return self.full_layout in ("flattened", "flattened/aos")

    @property
    def name(self) -> str:
        return f"{self.full_layout} ({self.recipe})" if self.recipe else self.full_layout

    @property
    def short_name(self) -> str:
        """The tuned recipe goes without saying."""
        return self.full_layout if self.recipe == "tuned" else self.name


@dataclass(frozen=True)
class Measurement:
    shape: str
    type: str
    phase: Phase
    workload: str | None
    status: Status
    reason: str | None
    verified: bool
    samples_s: list[float]
    median_s: float | None
    noise: float | None
    stopped_by: str | None
    bytes: int
    fraction_of_limit: float | None
    source: str | None
    cache: str | None
    throttled_samples: int
    device_busy: bool

    @property
    def job(self) -> str:
        """A kernel's workload, or else the phase."""
        return job_of(self.workload) if self.workload else self.phase

    @property
    def bytes_per_second(self) -> float | None:
        return self.bytes / self.median_s if self.bytes and self.median_s else None

    @property
    def disturbed(self) -> bool:
        """Whether other work or a lowered clock may have moved the median."""
        return self.device_busy or 2 * self.throttled_samples > len(self.samples_s)


@dataclass(frozen=True)
class Launch:
    """Only a user's kernel file has one."""

    threads_per_row: int


@dataclass(frozen=True)
class Race:
    auto_schedule: str
    auto_s: float
    winner_s: float


@dataclass(frozen=True)
class BindingLimit:
    name: Literal["link", "host"]
    fraction: float


@dataclass(frozen=True)
class Result(Measurement, Candidate):
    schedule: str | None
    chosen_schedule: str | None
    race: Race | None
    host_read_gbps: float | None
    binding_limit: BindingLimit | None
    device_bytes: int | None
    table_bytes: int | None
    capacity: int | None
    first_call: bool
    extrapolated: bool
    modelled_placement: bool
    reads: int | None
    in_place: bool
    first_pass_s: float | None
    later_pass_s: float | None
    pitch_bytes: int | None
    output_s: float | None
    next_download_s: float | None
    launch: Launch | None
    borrow_s: float | None


@dataclass(frozen=True)
class Peer(Measurement):
    name: str
    pack_gbps: float | None
    device_bytes: int | None


@dataclass(frozen=True)
class TotalTime(Candidate):
    """A candidate's total time, from allocating to freeing, and its parts."""

    allocate_s: float
    upload_s: float
    kernels_s: float
    download_s: float
    free_s: float
    total_s: float
    noise_s: float
    later_pass_s: float
    repeated_s: float
    device_bytes: int
    extrapolated: bool
    modelled_placement: bool
    convert_in_s: float | None
    convert_back_s: float | None


@dataclass(frozen=True)
class Overtaking(Candidate):
    passes: int
    least_passes: int
    most_passes: int


@dataclass(frozen=True)
class Advice:
    layout: str | None
    fields: str | None
    recipe: str | None
    shape: str
    workload: str
    passes: int
    uploads: int
    predicted_s: float | None
    measured_s: float | None
    ties: list[Candidate]
    contenders: list[Candidate]
    lead_over_flattened: float | None  # exactly 1 where there is none to be sure of
    break_even: Overtaking | None
    reason: str | None
    lines: list[str]
    code: str | None
    ranking: list[TotalTime]

    @property
    def winner(self) -> Candidate | None:
        """None where the run was too noisy to tell."""
        if not (self.layout and self.recipe):
            return None
        return Candidate(self.layout, self.recipe, fields=self.fields)

    @property
    def plain_flattened(self) -> TotalTime | None:
        """In its faster recipe."""
        return next((entry for entry in self.ranking if entry.is_plain_flattened), None)

    def total_time_of(self, candidate: Candidate) -> TotalTime:
        return next(entry for entry in self.ranking if entry.candidate == candidate)


@dataclass(frozen=True)
class Report:
    schema_version: int
    complete: bool
    context: Context
    ceilings: Ceilings
    shapes: list[Shape]
    results: list[Result]
    peers: list[Peer]
    advice: list[Advice]

    @property
    def layouts(self) -> set[str]:
        entries = [entry for advice in self.advice for entry in advice.ranking]
        return {each.full_layout for each in self.results + entries}

    @property
    def kernel_files(self) -> set[str]:
        """The workloads that are the user's own."""
        return {result.workload for result in self.results if result.workload and result.launch}

    @property
    def failures(self) -> int:
        return sum(item.status == "failed" for item in self.results + self.peers)

    def results_of(self, shape: Shape) -> list[Result]:
        return [result for result in self.results if result.shape == shape.name]

    def advice_on(self, shape: Shape) -> list[Advice]:
        return [advice for advice in self.advice if advice.shape == shape.name]


def job_of(workload: str) -> str:
    """A user's upload.cu is a kernel, and must not be taken for the upload."""
    return f"{workload} kernel" if workload in get_args(Phase) else workload


def caveats(item: Measurement | TotalTime) -> list[str]:
    """The ways in which a figure is less than a plain measurement."""
    words = {
        "extrapolated": "extrapolated",
        "modelled_placement": "emulated allocations",
        "disturbed": "disturbed",
    }
    return [word for flag, word in words.items() if getattr(item, flag, False)]


def report_path(text: str) -> Path:
    """A folder stands for the report that scripts/run left in it."""
    path = Path(text)
    return path / "report.json" if path.is_dir() else path


def load_report(path: Path) -> Report:
    try:
        content = sys.stdin.buffer.read() if path == STANDARD_STREAM else path.read_bytes()
        document = json.loads(content)
    except ValueError as error:
        raise InputError(
            f"{path} is truncated or is not JSON ({error}); layoutbench --json FILE writes a report"
        ) from error
    if not isinstance(document, dict) or "schema_version" not in document:
        raise InputError(f"{path} is not a layoutbench report: write one with --json FILE")
    if document["schema_version"] not in (1, SCHEMA_VERSION):
        raise InputError(
            f"{path} has schema version {document['schema_version']!r} and these scripts read "
            f"up to version {SCHEMA_VERSION}: use the scripts of the layoutbench that wrote it"
        )
    if document["schema_version"] == 1:
        _upgrade_from_1(document)
    invalid = f"{path} is not a valid report: $"
    report: Report = _convert(document, Report, invalid)
    named = {item.shape for item in report.results + report.peers}
    if unlisted := named - {shape.name for shape in report.shapes}:
        raise InputError(f"{invalid}.shapes lacks {min(unlisted)!r}")
    for index, advice in enumerate(report.advice):
        ranked = [entry.candidate for entry in advice.ranking]
        for each in filter(None, [advice.winner, *advice.contenders]):
            if each not in ranked:
                raise InputError(f"{invalid}.advice[{index}].ranking lacks {each.name}")
        if not advice.contenders:
            raise InputError(f"{invalid}.advice[{index}].contenders is empty")
        if "lead_over_flattened" not in document["advice"][index]:
            report.advice[index] = replace(advice, lead_over_flattened=_implied_lead(advice))
    return report


def _upgrade_from_1(document: dict[str, Any]) -> None:
    """Version 1 had one upload, a winner that tied with all contenders, and no ranges."""
    with suppress(KeyError, TypeError):  # converting it says what is malformed
        for advice in document["advice"]:
            winner = {key: advice[key] for key in ("layout", "recipe")}
            advice["uploads"] = 1
            advice["contenders"] = [winner, *advice["ties"]]
            if rival := advice["break_even"]:
                rival["least_passes"] = rival["most_passes"] = rival["passes"]


def _implied_lead(advice: Advice) -> float | None:
    """For a report that states none: the winner leads `flattened` unless the two tie."""
    plain = advice.plain_flattened
    if not (plain and advice.winner and (total := advice.total_time_of(advice.winner).total_s)):
        return None
    return 1 if plain.candidate in advice.ties else max(1, plain.total_s / total)


_field_types = cache(get_type_hints)


def _convert(value: object, wanted: Any, where: str) -> Any:
    """JSON as the type `wanted`. Unknown keys are ignored: adding one needs no new version."""
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin is UnionType:
        return None if value is None else _convert(value, arguments[0], where)
    if origin is list and isinstance(value, list):
        return [_convert(item, arguments[0], f"{where}[{i}]") for i, item in enumerate(value)]
    if origin is dict and isinstance(value, dict):
        return {key: _convert(value[key], arguments[1], f"{where}.{key}") for key in value}
    if isinstance(wanted, type) and is_dataclass(wanted) and isinstance(value, dict):
        types = _field_types(wanted)
        return wanted(**{k: _convert(value.get(k), types[k], f"{where}.{k}") for k in types})
    if wanted in (int, float) and isinstance(value, int | wanted):
        if 0 <= value <= sys.float_info.max:  # NaN fails too
            return value
    elif type(value) is wanted or (origin is Literal and value in arguments):
        return value
    raise InputError(f"{where} is missing" if value is None else f"{where} cannot be {value!r:.40}")
