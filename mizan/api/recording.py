"""Keeping what a calibration or a probing measured, as evidence in the pack."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from mizan.changes.spec_hash import spec_hash
from mizan.context import Context
from mizan.errors import InputError
from mizan.evaluation.readiness import runs_own_cases
from mizan.evaluation.targets import resolve_target
from mizan.messages import advised, option
from mizan.packs.evidence import UNKNOWN_RATERS
from mizan.packs.model import EvalSet, Template
from mizan.packs.pack import PACKS
from mizan.registry.evidence import Recorder
from mizan.results.result import Outcome
from mizan.text import listed
from mizan.trust.evidence import Measured
from mizan.trust.options import RecordOptions


class Recording:
    """Made before a run, which it refuses where the evidence could not be kept."""

    def __init__(self, context: Context, options: RecordOptions, *, by_member: bool = False) -> None:
        """`by_member` is for a test that takes a set's members one by one."""
        self._context, self._options = context, options
        target = resolve_target(context, options)
        subject = target.named if runs_own_cases(options) else target.subject()
        if isinstance(subject, EvalSet) and not by_member:
            cause = f"{subject.id} is a set, and evidence is recorded for templates"
            raise InputError(cause, "name one of its members", code="wrong-target")
        if isinstance(subject, EvalSet):
            named = [target.catalog.find(each.metric) for each in subject.members]
        else:
            named = [subject] if subject else [each for pack in target.packs() for each in pack.templates]
        self._catalog = target.catalog
        self._recorder = Recorder(
            context, target.catalog, (t for t in named if isinstance(t, Template) and t.id)
        )
        # The target was opened through whatever link it names.
        for name in (options.target, options.eval_set):
            if isinstance(name, str | os.PathLike):
                context.output(name)
                context.output(context.root / PACKS / name)

    def keep_earlier(self, measured: Sequence[Measured]) -> tuple[str, ...]:
        """Of a run that ended some time ago, and so may be of a template that is no longer as it was."""
        for id, each in measured:
            if not (template := self._catalog.find(id)) or spec_hash(template) != each.spec_hash:
                cause = f"{id} has changed since this run, so these figures are not its own"
                raise InputError(cause, "run it again, and record that", code="changed-on-disk")
        return self.keep(None, measured, ())

    def keep(
        self, verdict: Outcome | None, measured: Iterable[Measured], metrics: Iterable[str]
    ) -> tuple[str, ...]:
        """The files that were written. `metrics` is all that ran."""
        options = self._options
        if verdict in ("failed", "incomplete"):
            options.doubt(f"No evidence was recorded, as the run {_UNFIT[verdict]}.")
            return ()
        found = [(t, each) for id, each in measured if isinstance(t := self._catalog.find(id), Template)]
        if not found:
            cause = "no template has a figure of its own, so no evidence was recorded"
            raise InputError(cause, "run it without " + option("record") + " to see why", code="no-cases")
        data = options.data and [self._context.path(each) for each in options.data.files]
        files = self._recorder.record(found, data)
        if rest := sorted(set(metrics) - {template.id for template, _ in found}):
            options.doubt(
                f"No evidence was recorded for {listed(rest)}: only a template with figures has any."
            )
        if options.observer and any(each.labelled_by == UNKNOWN_RATERS for _, each in found):
            cause = "The evidence says that its labels are of unknown origin"
            options.observer.notice(advised(cause, "Say whose they are with " + option("labelled_by") + "."))
        return tuple(files)


_UNFIT = {"failed": "did not meet its gate", "incomplete": "is incomplete"}
