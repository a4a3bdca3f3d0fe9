"""The Editor's two tabs that ask the judge: Try it, and the pack's cases with those that an edit flips."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

from nicegui import ui

from mizan.api import HERE, wording
from mizan.api.cases import CaseForm, CaseVerdicts, case_form, find_flips, preview_flips
from mizan.api.editing import CasePlace, Draft, Review
from mizan.api.results import Result, answer_of
from mizan.text import counted, shortened
from mizan.ui.background import BackgroundWork
from mizan.ui.dialogs import confirm_deletion
from mizan.ui.failures import judge_failure, missing_verdicts
from mizan.ui.shell import (
    FAILURES,
    Tone,
    badge,
    empty,
    explain,
    muted,
    notice,
    off_loop,
    quiet_button,
)
from mizan.ui.try_it import DraftHolder, Trial
from mizan.ui.try_it.scorecard import answer_name
from mizan.ui.try_it.waiting import Waiter

_MOST_LISTED = 100


async def _runnable(draft: Draft, review: Review, refusal: ui.element) -> CaseForm | None:
    try:
        form = await off_loop(case_form, HERE, draft)
    except FAILURES as error:
        with refusal.clear():
            notice(
                "It can't be tried until its errors are mended." if review.errors else explain(error), "warn"
            )
        return None
    refusal.clear()
    return form


class TrialTab:
    def __init__(self, editor: DraftHolder) -> None:
        self._editor = editor
        self._trial: Trial | None = None
        self._refusal, self._box = ui.element("div").classes("mz-slot"), ui.element("div")

    async def show(self, review: Review) -> None:
        form = await _runnable(self._editor.draft, review, self._refusal)
        if form and self._trial:
            self._trial.follow(form)
        elif form:
            with self._box:
                self._trial = Trial(form, self._editor)


class _Entry(NamedTuple):
    name: str
    answer: str
    start: str


def _entry(place: CasePlace) -> _Entry:
    case = place.case
    answer = "" if case.expected is None else shortened(answer_name(case.expected), 30)
    return _Entry(case.id or "A case with no id", answer, _start_of({**case.fields, **case.gcs}))


class CasesTab:
    def __init__(self, editor: DraftHolder, edit_case: Callable[[CasePlace], Awaitable[None]]) -> None:
        self._editor, self._edit_case = editor, edit_case
        self._waiter = Waiter[list[CaseVerdicts]](self._show_end)
        self._form: CaseForm | None = None
        self._judged: Draft | None = None
        self._ids: set[str | None] = set()
        self._places: Sequence[CasePlace] = ()
        self._listed: tuple[str | None, list[_Entry]] | None = None
        self._refusal = ui.element("div").classes("mz-slot")
        with ui.row().classes("items-center") as self._start:
            self._button = ui.button("", icon="play_arrow", on_click=self._judge)
            self._cost = muted("").classes("mz-small")
        self._start.visible = False
        self._stale = notice("It has been edited since these verdicts.", "neutral")
        self._stale.visible = False
        self._result = ui.element("div").classes("mz-tight").props('role=region aria-label="Verdicts"')
        self._list = ui.element("div").classes("mz-tight")

    async def show(self, review: Review) -> None:
        draft, self._ids = self._editor.draft, {each.case.id for each in review.cases}
        judged = await off_loop(self._judged.definition) if self._judged else None
        self._stale.visible = bool(
            judged and (not review.definition or judged.spec != review.definition.spec)
        )
        self._places = review.cases
        listed = review.definition.id if review.definition else None, [_entry(each) for each in review.cases]
        # A click is lost if what it lands on is drawn again meanwhile.
        if listed != self._listed:
            self._listed = listed
            with self._list.clear():
                self._list_cases(*listed)
        self._form = await _runnable(draft, review, self._refusal) if review.cases else None
        cost = self._form and await self._cost_of(draft)
        self._start.visible, self._cost.text = bool(cost), cost or ""
        self._button.text = "See what my edits flip" if draft.unsaved else "Judge the cases"

    async def _cost_of(self, draft: Draft) -> str | None:
        try:
            planned = await off_loop(preview_flips, HERE, draft)
        except FAILURES as error:
            with self._refusal.clear():
                notice(explain(error), "warn")
            return None
        price = f", for about {wording.money(planned.cost)}" if planned.cost else ""
        return (
            f"At most {counted(planned.calls, 'call')}{price}." if planned.calls else "No new call is needed."
        )

    def _list_cases(self, id: str | None, entries: Sequence[_Entry]) -> None:
        if not entries or not id:
            empty("bookmark_border", "No cases yet", "Try an example, and keep it with its right answer.")
            return
        with ui.row().classes("items-center justify-between mz-ruled"):
            ui.label(counted(len(entries), "case")).classes("mz-label")
            quiet_button("Delete them all", partial(self._delete, id), "delete_outline")
        for at, entry in enumerate(entries[:_MOST_LISTED]):
            with ui.element("button").classes("mz-finding").on("click", partial(self._open, at), []):
                with ui.row().classes("items-center justify-between no-wrap"):
                    ui.label(entry.name).classes("mz-label")
                    if entry.answer:
                        badge(entry.answer)
                muted(entry.start).classes("mz-small")
        if entries[_MOST_LISTED:]:
            muted(f"And {len(entries) - _MOST_LISTED:,} more, which the form of their file lists.")

    async def _open(self, at: int) -> None:
        await self._edit_case(self._places[at])

    async def _delete(self, id: str) -> None:
        with self._list:
            if await confirm_deletion("cases", id):
                await self._editor.take_in_disk()

    async def _judge(self) -> None:
        self._button.disable()
        draft = self._judged = await self._editor.whole_draft()
        self._stale.visible = False
        with self._result.clear():
            self._waiter.start(lambda job: find_flips(HERE, draft, job, job.stop))

    def _show_end(self, job: BackgroundWork[list[CaseVerdicts]] | None) -> None:
        self._button.enable()
        with self._result.clear():
            if job is None:
                self._judged = None
            elif job.error:
                judge_failure(job.error, retry=self._judge)
            else:
                self._show_verdicts(job.value or [])

    def _show_verdicts(self, cases: Sequence[CaseVerdicts]) -> None:
        compared, flips = sum(each.is_compared for each in cases), [each for each in cases if each.flipped]
        labelled = [each.after for each in cases if each.after.meets_expected is not None]
        if compared:
            ui.label(f"Your edits flip {len(flips):,} of {counted(compared, 'case')}.").classes("mz-heading")
        elif self._judged and self._judged.unsaved and not any(each.before for each in cases):
            notice("The saved file can't run on these cases, so there is nothing to compare with.", "warn")
        if labelled:
            right = sum(bool(each.meets_expected) for each in labelled)
            muted(f"The judge now gives the right answer on {right:,} of {len(labelled):,}.")
        self._show_missing(cases)
        others = [each for each in cases if not each.flipped and each.after.status == "ok"]
        wrong = [each for each in others if each.after.meets_expected is False or not (compared or labelled)]
        for each in (*flips, *wrong):
            self._show_case(each)

    def _show_missing(self, cases: Sequence[CaseVerdicts]) -> None:
        sides = (each.before if each.before and not each.after.error else each.after for each in cases)
        if missing := [each for each in sides if each.error]:
            ui.label(f"A verdict is missing for {len(missing):,} of {counted(len(cases), 'case')}.").classes(
                "mz-heading"
            )
            missing_verdicts(missing, retry=self._judge)

    def _show_case(self, case: CaseVerdicts) -> None:
        after = case.after
        sides = [case.before, after] if case.before and case.flipped else [after]
        with ui.element("div").classes("mz-tight mz-ruled mz-flip"):
            with ui.row().classes("items-center gap-2"):
                ui.label(" → ".join(answer_name(answer_of(each), self._form) for each in sides)).classes(
                    "mz-label"
                )
                if outcome := _outcome(sides):
                    badge(*outcome)
                muted(after.case if after.case in self._ids else f"Case {after.row:,}").classes("mz-small")
            ui.label(_start_of(after.fields)).classes("mz-small")
            if after.explanation:
                muted(shortened(after.explanation, 300)).classes("mz-small mz-prose")


def _outcome(sides: Sequence[Result]) -> tuple[str, Tone] | None:
    was, now = sides[0].meets_expected, sides[-1].meets_expected
    if now is None or (was and now):
        return None
    return ("Now right", "good") if now else ("Now wrong", "bad") if was else ("Wrong", "warn")


def _start_of(fields: Any) -> str:
    """A medium stands as its file's name."""
    texts = (
        each if isinstance(each, str) else PurePath(each.get("location") or "").name
        for each in fields.values()
    )
    return " · ".join(shortened(" ".join(each.split()), 100) for each in texts)
