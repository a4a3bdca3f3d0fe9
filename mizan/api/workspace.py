"""`Workspace`, and the functions that mean one on the current folder."""

from __future__ import annotations

import inspect
import os
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from mizan import arguments
from mizan.api.options import EvaluationOptions, Options
from mizan.arguments import checked
from mizan.context import HERE, Context, Location
from mizan.errors import InputError, as_expected
from mizan.evaluation.ranking.options import RankingOptions
from mizan.messages import option
from mizan.packs.library import Library
from mizan.text import suggest
from mizan.trust.options import CalibrationOptions, ProbeOptions, RegressionOptions

if TYPE_CHECKING:
    from mizan.api.labels import Drawn, Estimation, LabelStatus
    from mizan.api.linting import LintFindings
    from mizan.api.validation import Findings
    from mizan.changes.gate import Diff
    from mizan.evaluation.preview import Preview
    from mizan.packs.evidence import Evidence
    from mizan.results.calibration.figures import Calibration
    from mizan.results.comparison.figures import Comparison
    from mizan.results.probing import Probing
    from mizan.results.ranking.figures import Ranking
    from mizan.results.run import Run

Given = ParamSpec("Given")
Chosen = TypeVar("Chosen", bound=Options)
Returned = TypeVar("Returned")

_LIKE_A_FILE = re.compile(r".*\.\w+|\S*\*\S*|\w+://\S+")

# For a flag's name that is no keyword: the keyword of the methods that the advice suits, and the advice.
_FOR_FLAGS = {
    "set": ("eval_set", "did you mean `eval_set`?"),
    "map": ("columns", "did you mean `columns`?"),
    "map_label": ("label_map", "did you mean `label_map`?"),
    "file": ("fields", "give its `pathlib.Path` in `fields`"),
    "no_cache": ("cache", "write " + option("cache", False)),
    "dry_run": ("cache", "`preview` and `preview_ranking` show what a run would send"),
}


class WrongCallError(InputError, TypeError):
    """Python itself raises TypeError for such a call, so programs may be catching that."""


def _check_call(name: str, known: inspect.Signature, args: Iterable[object], kwargs: dict[str, Any]) -> None:
    keywords = [
        key for key, each in known.parameters.items() if each.kind != each.VAR_POSITIONAL and key != "self"
    ]
    for key in (each for each in kwargs if each not in keywords):
        keyword, advice = _FOR_FLAGS.get(key, ("", ""))
        remedy = advice if keyword in keywords else suggest(key, keywords)
        raise WrongCallError(f"unknown option `{key}`", remedy, code="unknown-option")
    try:
        known.bind(*args, **kwargs)
    except TypeError as error:
        raise WrongCallError(f"{name}: {error}", code="missing-option") from None


@contextmanager
def _system_errors_expected() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise as_expected(error) from error


def _public(method: Callable[Given, Returned]) -> Callable[Given, Returned]:
    """Makes an `InputError` of a wrong call, and of a file that the system refuses."""

    @wraps(method)
    def call(*args: Given.args, **kwargs: Given.kwargs) -> Returned:
        _check_call(method.__qualname__.removesuffix(".__init__"), inspect.signature(method), args, kwargs)
        with _system_errors_expected():
            return method(*args, **kwargs)

    return call


def _refuse_texts_as_data(context: Context, data: arguments.Dataset | None) -> None:
    """A list or a Series of the texts to judge has the type of a list of files."""
    names = data.files if data else ()
    if all(map(_LIKE_A_FILE.fullmatch, names)):
        return
    if not any(name and os.path.exists(context.path(name)) for name in names):  # noqa: PTH110
        cause = (
            option("data") + f" takes text as a file's name, and there is no file {reprlib.repr(names[0])}"
        )
        raise InputError(cause, arguments.GIVE_DATASET, code="unreadable-file")


def _taking(
    options: Callable[Given, Chosen],
) -> Callable[[Callable[[Workspace, Chosen], Returned]], Callable[Concatenate[Workspace, Given], Returned]]:
    """Gives a method the arguments of a class of options, for callers, `help` and type checkers alike."""
    known = inspect.signature(options)

    def decorate(method: Callable[[Workspace, Chosen], Returned]) -> Any:
        @wraps(method)
        def call(self: Workspace, /, *args: Given.args, **kwargs: Given.kwargs) -> Returned:
            _check_call(method.__name__, known, args, kwargs)
            # Reading the options runs the caller's generators, whose errors are their own.
            chosen = options(*args, **kwargs)
            _refuse_texts_as_data(self._context, chosen.data)
            with _system_errors_expected():
                return method(self, chosen)

        own = inspect.signature(method)
        parameters = [own.parameters["self"], *known.parameters.values()]
        call.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        return call

    return decorate


class Workspace:
    """Mizan as if it were started in a folder, with no change of the process's own. Several can work at once.

    Args:
        path: The folder. Relative paths that the methods are given start there.
        settings: Values such as `{"judge": "openai"}`, which come before the environment and the user's file.
    """

    @_public
    def __init__(self, path: Location = ".", *, settings: Mapping[str, object] | None = None) -> None:
        from mizan.config import checked_settings

        folder = Path(os.path.expanduser(checked("path", path, arguments.location))).resolve()  # noqa: PTH111
        if not folder.is_dir():
            raise InputError(
                f"{path} is not a folder", "give the one that has `packs/`", code="missing-source"
            )
        self._context = Context(folder, checked_settings({} if settings is None else settings))

    def __repr__(self) -> str:
        return f"<Workspace in {self.path}>"

    @property
    def path(self) -> Path:
        return self._context.path(".").resolve()

    @_public
    def validate(
        self, *sources: Location, ref: str | None = None, offline: bool = False, skip_unrelated: bool = False
    ) -> Findings:
        """Find every error and warning in packs. A fault in a pack is a finding, never an exception.

        Args:
            sources: Files, packs, folders that have `packs/`, or git URLs. With none, the workspace. A file
                inside a pack is checked against that pack, and only its own findings are returned.
            ref: The branch, tag or commit to check, in each source's repository.
            offline: Use the cached copy of a git URL, and fetch nothing.
            skip_unrelated: Take the sources as a commit's changed files. Check each pack that they bear on
                as a whole, and pass over those that are not Mizan's.

        Raises:
            InputError: An argument is of the wrong type.
            SourceError: A source can't be read, or holds no pack.
        """
        from mizan.api.validation import validate

        return validate(self._context, *sources, ref=ref, offline=offline, skip_unrelated=skip_unrelated)

    @_public
    def lint(
        self,
        *sources: Location,
        select: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        fix: bool = False,
        dry_run: bool = False,
        ref: str | None = None,
        offline: bool = False,
        skip_unrelated: bool = False,
    ) -> LintFindings:
        """Find what `validate` does, and the warnings and hints on what makes a judge unreliable.

        Args:
            sources: As for `validate`, as are `ref`, `offline` and `skip_unrelated`.
            select: The ids of the only rules to report. Errors are reported whatever their rule.
                It replaces the `select` and `ignore` of the workspace's `mizan.toml`.
            ignore: The ids of rules whose warnings and hints to leave out, besides those of `mizan.toml`.
            fix: Make the fixes that keep Mizan's reading of a template, and the version bumps that they
                owe. The findings are then those that remain.
            dry_run: With `fix`, work out `fixes` and `diff`, and write nothing.

        Raises:
            InputError: An argument is wrong, an id is no rule's, or `fix` would have to write to a commit.
            SourceError: A source can't be read, or holds no pack.
        """
        from mizan.api.linting import lint

        where: dict[str, Any] = {"ref": ref, "offline": offline, "skip_unrelated": skip_unrelated}
        return lint(self._context, *sources, select=select, ignore=ignore, fix=fix, dry_run=dry_run, **where)

    @_public
    def diff(self, path: Location | None = None, *, against: str) -> Diff:
        """What changed in each template and set since this branch left `against`, and the bump that it needs.

        Args:
            path: A file, a pack or a folder in a git working tree. By default, the workspace.
            against: A branch, tag or commit. The comparison is with its merge base with HEAD, or with
                the ref itself where the history is too shallow to have one.

        Raises:
            SourceError: The path is not in a repository or holds no pack, or the ref is not there.
        """
        from mizan.api.versions import diff

        return diff(self._context, path, against=against)

    @_public
    def load(
        self, source: Location | None = None, *, ref: str | None = None, offline: bool = False
    ) -> Library:
        """Read the packs of a source, which is as for `validate`. A file inside a pack gives the whole pack.

        Raises:
            SourceError: The source can't be read, or holds no pack.
            InvalidPackError: It has errors, which the exception's `diagnostics` lists.
        """
        from mizan.api.validation import load

        return load(self._context, source, ref=ref, offline=offline)

    @_public
    def evidence(
        self, source: Location | None = None, *, ref: str | None = None, offline: bool = False
    ) -> dict[str, Evidence]:
        """What is recorded of each template of a source, by id, and whether it is current or stale."""
        from mizan.api.browsing import read_evidence

        return read_evidence(self._context, source, ref=ref, offline=offline)

    @_taking(EvaluationOptions)
    def evaluate(self, options: EvaluationOptions) -> Run:
        """Get verdicts. A judge's failure is a result with the status `error`, never an exception or a score.

        Args:
            target: A source, an id, or what `load` gave, or a template of it. By default, the workspace.
            fields: A value for each input. A `str` is text, or for a media input a path or `gs://` URI. A
                `Path` is a file to read, and `bytes` are a file's content. With `data`, they go to every
                row. With no inputs at all, the target's own cases run.
            data: A path, several, an iterable of mappings, or a pandas or Polars data frame.
            judge: A judge's name, or a function that takes a `Question` and returns text or a mapping.
                A function's replies are cached only where `model` names it.

        A run file is written only with `out`, or `save=True`.

        Raises:
            MizanError: Something is wrong with the target, the inputs or the set-up.
        """
        from mizan.api.evaluation import evaluate

        return evaluate(self._context, options)

    @_taking(EvaluationOptions)
    def preview(self, options: EvaluationOptions) -> Preview:
        """What `evaluate` would send with the same arguments, and where. It writes and calls nothing."""
        from mizan.api.evaluation import preview

        return preview(self._context, options)

    @_taking(CalibrationOptions)
    def calibrate(self, options: CalibrationOptions) -> Calibration:
        """Run the cases that have `expected`, and measure how well the verdicts agree with it.

        It takes what `evaluate` takes, with gates of its own. It needs the `metrics` extra.
        """
        from mizan.api.trust import calibrate

        return calibrate(self._context, options)

    @_taking(ProbeOptions)
    def probe(self, options: ProbeOptions) -> Probing:
        """Change the cases in ways that should not move a verdict, and count how often the judge is fooled.

        It takes what `evaluate` takes, with a gate of its own. It needs no labels, and writes no run file.
        """
        from mizan.api.trust import probe

        return probe(self._context, options)

    @_taking(RegressionOptions)
    def regress(self, options: RegressionOptions) -> Comparison:
        """Run the old and new version of each changed template on the same cases, and test the difference.

        The old version, and a pack's cases, are those where this branch left `against`.
        """
        from mizan.api.trust import regress

        return regress(self._context, options)

    @_public
    def compare(
        self,
        old: Location | Run,
        new: Location | Run,
        *,
        max_drop: float | str | None = None,
        max_errors: int | None = None,
        good: bool | float | str | Mapping[str, bool | float | str] | None = None,
        ignore_labels: bool = False,
    ) -> Comparison:
        """Test whether the run `new` is worse than `old`, on the cases that both have.

        Where `old` has labels, worse is agreeing with them less. With none, or with `ignore_labels`, the
        verdicts themselves are tested, and `good` names the good one, for all metrics or by id, if it is
        not true or the best score.
        """
        from mizan.api.trust import compare

        return compare(
            self._context,
            old,
            new,
            max_drop=max_drop,
            max_errors=max_errors,
            good=good,
            ignore_labels=ignore_labels,
        )

    @_taking(RankingOptions)
    def rank(self, options: RankingOptions) -> Ranking:
        """Judge a row for each output, pick the best of each group, and rank the systems that made them.

        Args:
            group: The column, or path, whose value is the same for outputs that answer one question.
            system: The one that names each output's system. Ranking those needs the `metrics` extra.
            max_pairs: For a pairwise template, the most pairs to judge in each group.
        """
        from mizan.api.ranking import rank

        return rank(self._context, options)

    @_taking(RankingOptions)
    def preview_ranking(self, options: RankingOptions) -> Preview:
        """What `rank` would send with the same arguments, and where. It writes and calls nothing."""
        from mizan.api.ranking import preview_ranking

        return preview_ranking(self._context, options)

    @_public
    def rank_votes(
        self,
        votes: Any,
        *,
        group: str | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> Ranking:
        """Rank systems from votes that exist already. It needs the `metrics` extra.

        Args:
            votes: Whatever `data` may be, with the columns `left`, `right` and `winner`.
            group: The column that names each vote's question. Intervals then resample whole questions.
        """
        from mizan.api.ranking import rank_votes

        return rank_votes(self._context, votes, group=group, columns=columns, sheet=sheet, encoding=encoding)

    @_public
    def draw_labels(
        self, run: Location | Run, out: Location, *, n: int = 100, seed: int = 0, metric: str | None = None
    ) -> Drawn:
        """Draw `n` random cases of a run into the label set `out`, which is made if it is not there."""
        from mizan.api.labels import draw_labels

        return draw_labels(self._context, run, out, n=n, seed=seed, metric=metric)

    @_public
    def label_status(self, labels: Location) -> LabelStatus:
        """How far the raters of a label set have come, how well they agree, and the cases to settle."""
        from mizan.api.labels import label_status

        return label_status(self._context, labels)

    @_public
    def estimate(
        self,
        run: Location | Run,
        labels: Location | Iterable[Location],
        *,
        good: Any = None,
        min_pass_rate: Any = None,
        max_pass_rate: Any = None,
        min_win_rate: Any = None,
        min_score: Any = None,
        max_errors: int | None = None,
    ) -> Estimation:
        """The rate or mean that raters would give the system, from a run and label sets drawn from it.

        A gate holds the whole interval, and is a limit or a mapping from a metric's id to one.
        """
        from mizan.api.labels import estimate

        rates = {"min_pass_rate": min_pass_rate, "max_pass_rate": max_pass_rate, "min_win_rate": min_win_rate}
        return estimate(
            self._context, run, labels, good=good, max_errors=max_errors, min_score=min_score, **rates
        )

    @_public
    def read_run(self, run: Location = "latest") -> Run:
        """Read a run file: by its path, or in the workspace by its id or as `latest`."""
        from mizan.api.results import read_run

        return read_run(self._context, checked("run", run, arguments.location))


class _CurrentFolder(Workspace):
    def __init__(self) -> None:
        self._context = HERE


_here = _CurrentFolder()
calibrate = _here.calibrate
compare = _here.compare
diff = _here.diff
draw_labels = _here.draw_labels
estimate = _here.estimate
evaluate = _here.evaluate
evidence = _here.evidence
label_status = _here.label_status
lint = _here.lint
load = _here.load
preview = _here.preview
preview_ranking = _here.preview_ranking
probe = _here.probe
rank = _here.rank
rank_votes = _here.rank_votes
read_run = _here.read_run
regress = _here.regress
validate = _here.validate
