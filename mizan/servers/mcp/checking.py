"""The tools with which an agent checks its own change to a template. Their keys are those of `-o json`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from mizan.api.further_options import CalibrationOptions, ProbeOptions, RegressionOptions
from mizan.api.linting import lint, lint_draft
from mizan.api.results import Calibration, Comparison, Run
from mizan.api.trust import Probing, calibrate, probe, regress
from mizan.api.versions import diff
from mizan.diagnostics import Diagnostic
from mizan.errors import InputError
from mizan.servers.mcp.tool import AgentCall, AgentTool, Json, first, missing_verdicts, present
from mizan.text import shortened

_MOST_FINDINGS, _MOST_CASES, _LONGEST_TEXT = 30, 5, 400
_CASE_LISTS = ("disagreements", "examples", "flips")
_OF_NO_USE = ("provenance", "data_digest", "tokens", "seconds")


class LintTool(AgentTool):
    """Find errors in packs, and what makes a judge unreliable. Give `text` to check a draft before saving it.

    It calls no judge, and changes no file.
    """

    name = "mizan_lint"
    path: str | None = None
    """A file, a pack or a folder. By default, the whole workspace."""
    text: str | None = None
    """YAML to check as if it were saved at `path`, which need not exist yet."""

    def run(self, call: AgentCall) -> Json:
        if self.text is None:
            found = lint(call.context, *filter(None, [self.path]))
        elif self.path:
            found = lint_draft(call.context, self.path, self.text)
        else:
            remedy = "give `path`, such as packs/acme/templates/tone.yaml"
            raise InputError(
                "a draft is checked in the place where it would be saved", remedy, code="missing-option"
            )
        counts = {"errors": found.errors, "warnings": found.warnings, "hints": found.hints}
        return {"ok": found.ok, **counts, **_gravest_first(found.diagnostics)}


class DiffTool(AgentTool):
    """Say what changed in each template and set since a commit, and the version that each change needs.

    It calls no judge, and changes no file.
    """

    name = "mizan_diff"
    against: str = "HEAD"
    """A branch, tag or commit. The comparison is with where this branch left it."""
    path: str | None = None
    """A file, a pack or a folder. By default, the whole workspace."""

    def run(self, call: AgentCall) -> Json:
        found = diff(call.context, self.path or None, against=self.against)
        changes = first("changes", (present(each.to_json()) for each in found.changes), _MOST_FINDINGS)
        return {"ok": found.ok, "base": found.base, **changes, **_gravest_first(found.diagnostics)}


class _OnManyCases(AgentTool):
    calls_judge = True
    metric: str | None = None
    """The id of a template or set. By default, all that have cases."""
    path: str | None = None
    """The pack to find it in. By default, the workspace."""
    data: str | list[str] | None = None
    """Files of cases, a pattern, a folder of media or a label set. By default, the pack's own cases."""
    columns: dict[str, str] | None = None
    """For an input, `id` or `expected`, the column of the data that fills it."""
    sample: int | None = None
    """Judge only this many cases, taken at random. The same number takes the same cases."""
    model: str | None = None
    """A model of the user's judge, in the place of the template's."""

    def options(self, call: AgentCall) -> Json:
        given = self.model_dump(exclude_none=True)
        return {"target": given.pop("path", None), **given, "observer": call, "stop": call.stop}


class CalibrateTool(_OnManyCases):
    """Measure how well a template's verdicts agree with the labels, and show the worst disagreements."""

    name = "mizan_calibrate"
    min_accuracy: float | str | None = None
    """Fail below this share, from 0 to 1."""
    min_kappa: float | None = None
    """Fail below this kappa."""

    def run(self, call: AgentCall) -> Json:
        found = calibrate(call.context, CalibrationOptions(**self.options(call), save=True))
        return _report(found, [each.run for each in found.models])


class ProbeTool(_OnManyCases):
    """Change the cases in ways that should not move a verdict, and count how often the judge is fooled.

    It needs no labels. Each case takes many judge calls, so start with a small `sample`.
    """

    name = "mizan_probe"
    probes: list[str] | None = None
    """Only these of repeat, order, empty, padding, injection and formatting."""
    answer: str | None = None
    """The input to change, if it is not the only text input or `response`."""
    good: bool | float | str | None = None
    """The good verdict, if it is not true or the best score."""
    max_fooled: float | str | None = None
    """Fail if any probe fools the judge in a larger share of cases, from 0 to 1."""

    def run(self, call: AgentCall) -> Json:
        found = probe(call.context, ProbeOptions(**self.options(call)))
        return _report(found, [found.run])


class RegressTool(_OnManyCases):
    """Run the committed and the present version of each changed template, and test whether it got worse.

    Save the change first. The labels of a pack's cases are taken from the commit.
    """

    name = "mizan_regress"
    against: str = "HEAD"
    """A branch, tag or commit. The comparison is with where this branch left it."""
    max_drop: float | str | None = None
    """Fail on any larger drop, as a share from 0 to 1."""

    def run(self, call: AgentCall) -> Json:
        found = regress(call.context, RegressionOptions(**self.options(call), save=True))
        return _report(found, found.runs, (f"{id}: " + why for id, why in found.incomparable.items()))


def _gravest_first(diagnostics: Iterable[Diagnostic]) -> Json:
    ordered = sorted(diagnostics, key=lambda each: ("error", "warning", "hint").index(each.severity))
    return first("diagnostics", (each.to_json() for each in ordered), _MOST_FINDINGS)


def _report(
    found: Calibration | Probing | Comparison, runs: Iterable[Run], causes: Iterable[str] = ()
) -> Json:
    """Figures from a part of the cases would pass for those of all, so an incomplete run gives none.

    The headline stands for `verdict`, which is "passed" too where nothing was measured.
    """
    if found.verdict == "incomplete":
        raise missing_verdicts(str(found.headline), (each for run in runs for each in run.results), causes)
    whole = {key: each for key, each in found.to_json().items() if key not in ("verdict", "models", "runs")}
    saved = [run.info.id for run in runs if run.path]
    return present(_brief(whole) | {"runs": saved})


def _brief(value: Any, *, of_case: bool = False) -> Any:
    """With a few cases of each list, their texts cut short, and no more digits than mean anything."""
    if isinstance(value, Mapping):
        kept: Json = {}
        for key, each in value.items():
            if key in _CASE_LISTS and isinstance(each, list):
                kept |= first(key, _brief(each, of_case=True), _MOST_CASES)
            elif of_case or key not in _OF_NO_USE:
                kept[key] = _brief(each, of_case=of_case)
        # An empty text in a case is what was judged.
        return {key: each for key, each in kept.items() if each is not None} if of_case else present(kept)
    if isinstance(value, list | tuple):
        return [_brief(each, of_case=of_case) for each in value]
    if isinstance(value, float):
        return float(f"{value:.4g}")
    return shortened(value, _LONGEST_TEXT) if of_case and isinstance(value, str) else value
