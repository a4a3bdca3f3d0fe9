"""A run as JSON Lines: a header, each result as it arrives, and a summary if the run got that far."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from mizan.arguments import Percentage
from mizan.errors import InputError
from mizan.files import OutputFile, is_same_file
from mizan.kinds.expected import is_comparable
from mizan.messages import Term, command, either, option, parts_from_json, parts_to_json, terms_in
from mizan.records import Record, from_json
from mizan.results.cost import DEAREST
from mizan.results.gates import GateResult, Gates
from mizan.results.headline import Headline
from mizan.results.result import Outcome, Provenance, Result, SetResult, usage_json, verdict_json
from mizan.results.run import Run, RunInfo

FORMAT = "mizan-run"
VERSION = 1
_LONGEST_HEADER = 1 << 22
_OF_REPORTS = (".csv", ".tsv", ".xlsx", ".html", ".md", ".xml")
_NEVER_LEFT_OUT = {"criteria", "samples", "orders", "error", "warnings", "raw"}
_ADDED_LATER: dict[str, Any] = {"left_out": (), "awaited": ()}
_GATES_ADDED_LATER = {"max_pass_rate": None, "min_win_rate": None, "per_metric": ()}
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError)
_MOST_REPEATS = 1000
_as_json = json.JSONEncoder(allow_nan=False, check_circular=False).encode


class _StoredMetric(TypedDict):
    errors: int


class StoredSummary(TypedDict):
    """As much of a run file's last line as lists show, or as its other lines are checked against."""

    type: Literal["summary"]
    verdict: Outcome | None
    absent: int
    metrics: dict[str, _StoredMetric]
    models: NotRequired[list[str]]
    headline: NotRequired[Headline]
    gates: NotRequired[list[GateResult]]


class RunWriter:
    """Each line is written whole as soon as it is known, so a crash can tear only the last."""

    def __init__(self, output: OutputFile, info: RunInfo) -> None:
        self.path = output.path
        self._stream = output.emptied()
        self._lines = _LineEncoder()
        self._write([_header(info)])

    def add(self, records: Iterable[Result | SetResult]) -> None:
        self._write(map(self._lines.of, records))

    def finish(self, run: Run) -> None:
        self._write([*map(self._lines.of, run.agreement_gates), _summary(run)])

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()

    def _write(self, lines: Iterable[bytes]) -> None:
        try:
            self._stream.writelines(lines)
            self._stream.flush()
        except OSError as error:
            self.close()
            raise InputError(
                f"can't write {self.path}: {error.strerror}. The verdicts so far are kept",
                either("make room", _another_name()) + ", and run it again",
                code="unwritable-file",
            ) from None


class _LineEncoder:
    """A template's provenance is the larger part of a line, and is encoded once for all its results."""

    def __init__(self) -> None:
        self._encoded: dict[str, tuple[Provenance, str]] = {}

    def of(self, record: Result | SetResult | GateResult) -> bytes:
        if not isinstance(record, Result):
            return _line({"type": "set" if isinstance(record, SetResult) else "gate", **record.to_json()})
        data = verdict_json(record)
        messages = (record.error.message, *record.warnings) if record.error else record.warnings
        if messages and (stored := [parts_to_json(each) for each in messages if any(terms_in(each))]):
            data["terms"] = stored
        if record.provenance is None:
            return _line({"type": "result", **data, "provenance": None})
        data["provenance"] = usage_json(record)
        own, shared = _encode(data)[1:-2], self._keys_of(record.provenance)
        return f'{{"type": "result", {own}, {shared}}}}}\n'.encode()

    def _keys_of(self, made: Provenance) -> str:
        known = self._encoded.get(made.template)
        if known is None or known[0] is not made:
            known = self._encoded[made.template] = made, _encode(made.to_json())[1:-1]
        return known[1]


def write_run(run: Run, place: Path | OutputFile) -> None:
    with closing(claim_run_file(place) if isinstance(place, Path) else place) as output:
        header = output.first_line(_LONGEST_HEADER)
        if header and _read_header(header, output.path).shard is not None:
            cause = f"{output.path} is a shard, and would be lost"
            raise InputError(cause, _another_name(), code="would-overwrite")
        output.write_whole(_whole_file(run))


def _whole_file(run: Run) -> bytes:
    cards = {id(each.members[-1]): each for each in run.combined}
    records = (each for result in run.results for each in (result, cards.get(id(result))) if each)
    lines = map(_LineEncoder().of, (*records, *run.agreement_gates))
    return b"".join([_header(run.info), *lines, _summary(run)])


def claim_run_file(path: Path, inputs: Iterable[Path] = ()) -> OutputFile:
    """Hold a place that a user named. A slip such as `--out data.csv` must not cost the data."""
    if path.is_dir():
        raise InputError(
            f"{path} is a folder", f"name a file, such as {path / 'run.jsonl'}", code="bad-option"
        )
    output = OutputFile(path)
    try:
        _require_replaceable(path, output.first_line(40), inputs)
    except BaseException:
        output.close()
        raise
    return output


def starts_run_file(start: bytes) -> bool:
    return bool(re.search(rf'"format"\s*:\s*"{FORMAT}"'.encode(), start[:40]))


def _require_replaceable(path: Path, start: bytes, inputs: Iterable[Path]) -> None:
    if start and not starts_run_file(start):
        cause = f"{path} exists and is not a run file"
        raise InputError(cause, "give another name, or delete it", code="would-overwrite")
    if path.is_file() and any(is_same_file(path, each) for each in inputs):
        cause = f"{path} is one of this command's inputs, and would be lost"
        raise InputError(cause, _another_name(), code="would-overwrite")
    if path.suffix.lower() in _OF_REPORTS:
        raise InputError(
            f"a run file is JSON Lines, so name it {path.with_suffix('.jsonl')}",
            command("results report") + " then makes CSV, HTML, Markdown or JUnit XML of it",
            code="bad-option",
        )


def read_run(path: Path) -> Run:
    """What a torn last line held counts as absent, and so does a set's case that lacks any of its lines."""
    results: list[Result] = []
    sets: list[SetResult] = []
    members: list[Result] = []
    gates: list[GateResult] = []
    summary: StoredSummary | None = None
    with path.open("rb") as stream:
        header = stream.readline(_LONGEST_HEADER)
        info = _read_header(header, path)
        for number, record in _records(stream, path):
            try:
                if record["type"] == "result":
                    result = _read_result(record)
                    (members if result.set else results).append(result)
                elif record["type"] == "set":
                    if card := _read_card(record, members):
                        results += card.members
                        sets.append(card)
                    members = []
                elif record["type"] == "gate":
                    gates.append(from_json(GateResult, record))
                elif record["type"] == "summary":
                    summary = _read_summary(record)
            except _MALFORMED:
                raise _damaged(path, number) from None
    if len(results) > info.total:
        cause = f"{path} has {len(results):,} results, and its run had {info.total:,}"
        raise InputError(cause, "remove the added lines", code="damaged-file")
    run = Run(info, tuple(results), tuple(sets), path, tuple(gates))
    return _checked_against(run, summary) if summary else _unfinished(run, b'"awaited":' in header)


def _read_summary(record: Any) -> StoredSummary | None:
    try:
        return from_json(StoredSummary, record)
    except _MALFORMED:
        return None


def _checked_against(run: Run, summary: StoredSummary) -> Run:
    """The summary repeats a calibration's gates, and shows where other lines were changed."""
    of_agreement = tuple(each for each in summary.get("gates", ()) if each.measure in ("accuracy", "kappa"))
    if not set(of_agreement) <= set(run.agreement_gates):
        run = replace(run, agreement_gates=of_agreement)
    if summary["verdict"] in ("failed", "incomplete") and run.verdict in ("passed", None):
        return _with_gap(
            run, f"its file records it as {summary['verdict']}, which its results no longer show"
        )
    return run


def _unfinished(run: Run, says_what_it_awaits: bool) -> Run:
    """An earlier release named a calibration's gates only at the end, so one may have lost them."""
    info = run.info
    labels = [each.expected for each in run.results if each.provenance and not each.set]
    labels += [each.expected for each in run.combined]
    of_an_evaluation = info.shard or info.gates != Gates(max_errors=info.gates.max_errors)
    if not (says_what_it_awaits or of_an_evaluation or run.gate_failed) and all(map(is_comparable, labels)):
        return replace(run, info=replace(info, awaited=("its summary, and any gate of a calibration",)))
    return run if run.absent else _with_gap(run, "its file ends before its summary")


def _with_gap(run: Run, gap: str) -> Run:
    return replace(run, info=replace(run.info, left_out=(*run.info.left_out, gap)))


def read_ends(path: Path) -> tuple[RunInfo, StoredSummary | None]:
    """Its header, and its summary if it has one, without reading all that lies between."""
    with path.open("rb") as stream:
        info = _read_header(stream.readline(_LONGEST_HEADER), path)
        stream.seek(max(stream.tell(), path.stat().st_size - (1 << 20)))
        last = stream.read().rstrip().rpartition(b"\n")[2]
    with suppress(*_MALFORMED):
        return info, from_json(StoredSummary, json.loads(last))
    return info, None


def _encode(data: Any) -> str:
    """A run may be written to a log, where GitHub's runner would obey `##[`."""
    text = _as_json(data)
    return text.replace("##[", "##\\u005b") if "#" in text else text


def _line(data: dict[str, Any]) -> bytes:
    return _encode(data).encode() + b"\n"


def _header(info: RunInfo) -> bytes:
    in_percent = [name for name, limit in asdict(info.gates).items() if isinstance(limit, Percentage)]
    return _line(
        {"format": FORMAT, "version": VERSION, "type": "run", **asdict(info), "in_percent": in_percent}
    )


def _summary(run: Run) -> bytes:
    return _line({"type": "summary", **run.summary_json()})


def _read_header(line: bytes, path: Path) -> RunInfo:
    header: Any = None
    with suppress(ValueError, RecursionError):
        header = _decode(line.decode("utf-8-sig"))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        remedy = command("eval run") + " with " + option("out", "FILE") + " writes one, in UTF-8"
        raise InputError(f"{path} is not a run file", remedy, code="damaged-file")
    if type(version := header.get("version")) is not int:
        raise _damaged(path, 1)
    if version != VERSION:
        cause = f"{path} has version {version}, so a newer Mizan wrote it"
        raise InputError(cause, "upgrade Mizan", code="newer-format")
    try:
        gates = _whole(Gates, _GATES_ADDED_LATER | header["gates"])
        info = _whole(RunInfo, _ADDED_LATER | header | {"gates": gates})
        typed: dict[str, Any] = {
            name: Percentage(getattr(info.gates, name)) for name in header.get("in_percent", ())
        }
        return replace(info, gates=replace(info.gates, **typed))
    except (*_MALFORMED, InputError):
        raise _damaged(path, 1) from None


def _whole(shape: type[Record], data: Mapping[str, Any]) -> Record:
    """With no field left to its default, which would make up an id or drop a gate."""
    return from_json(shape, {name: data[name] for name in shape.__annotations__})


def _another_name() -> str:
    return "give " + option("out") + " another name"


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a JSON number")
    return number


_decode = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).decode


def _records(lines: Iterable[bytes], path: Path) -> Iterator[tuple[int, Any]]:
    torn = None
    for number, line in enumerate(lines, 2):
        if not line.strip():
            continue
        if torn:
            raise _damaged(path, torn)
        try:
            record = _decode(line.decode())
        except (ValueError, RecursionError):
            torn = number
            continue
        if isinstance(record, dict) and record.get("type") == "run":
            remedy = "join runs with " + command("results merge")
            raise InputError(f"{path}:{number}: a second run starts here", remedy, code="damaged-file")
        yield number, record


def _read_result(record: Mapping[str, Any]) -> Result:
    result = Result.from_json(record)
    if not record.keys() >= _NEVER_LEFT_OUT or (result.provenance and "scale" not in record["provenance"]):
        raise ValueError("a key is gone")
    answers = (result.score, result.passed, result.choice, result.meets_expected)
    if (result.status == "ok") == bool(result.error) or (result.error and set(answers) != {None}):
        raise ValueError("a result is a verdict or an error")
    if not 0 <= result.repeat < _MOST_REPEATS:
        raise ValueError("no run repeats so often")
    if not all(0 <= (each or 0) < DEAREST for each in (result.cost, result.full_cost)):
        raise ValueError("no verdict costs that")
    _check_expected(result.expected)
    return _with_terms(result, record["terms"]) if "terms" in record else result


def _with_terms(result: Result, stored: Any) -> Result:
    """Its messages, able to be spelled again. If what is stored of them is damaged, they stay plain text."""
    with suppress(*_MALFORMED):
        messages = list(map(parts_from_json, stored))
        from_json(list[Term], [term for each in messages for term in terms_in(each)])
        by_text = {each: each for each in messages}
        error = result.error and replace(
            result.error, message=by_text.get(result.error.message, result.error.message)
        )
        return replace(
            result, error=error, warnings=tuple(by_text.get(each, each) for each in result.warnings)
        )
    return result


def _read_card(record: Mapping[str, Any], before: list[Result]) -> SetResult | None:
    """None if a member's line is gone."""
    members = [each for each in before if each.row == record["row"]][-len(record["members"]) :]
    if not members or [each.metric for each in members] != [each["metric"] for each in record["members"]]:
        return None
    _check_expected(record["expected"])
    return SetResult.from_json(record, members)


def _check_expected(expected: Any) -> None:
    if isinstance(expected, dict):
        from_json(tuple[float, float], expected.get("scoreRange", (0, 0)))
    else:
        from_json(tuple[bool | float | str | None], [expected])


def _damaged(path: Path, number: int) -> InputError:
    fix = "remove it, and its verdict counts as missing" if number > 1 else "get the file again, or run again"
    return InputError(f"{path}:{number}: this line is damaged", fix, code="damaged-file")
