"""What every kind offers: checks for a template, and a plan for judging one case with it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from mizan.diagnostics import Fault, KeyPath, Rule
from mizan.kinds.requests import Part, Reply, Request
from mizan.packs.model import INPUT_NAMES, Scale, Template
from mizan.text import kind_word, nearest, suggest

Values = Mapping[str, Part]
VerdictType = Literal["score", "passed", "choice", "output"]
UNIT_SCALE = Scale(0, 1)

PROMPT_KEYS = frozenset({"metricPromptTemplate", "systemInstruction", "autorater"})
RUBRIC_KEYS = frozenset({"rubricGroups", "rubricDetail", "ratingRubric", "rubricProvenance"})
PAIR_KEYS = frozenset({"candidateFieldName", "baselineFieldName"})
_KIND_KEYS = PROMPT_KEYS | RUBRIC_KEYS | PAIR_KEYS | {"native", "choices", "responseSchema", "heuristic"}
_NEVER_REFUSED = RUBRIC_KEYS - {"rubricGroups"}


@dataclass(frozen=True, slots=True)
class CriterionScore:
    """The score for one criterion of a rubric."""

    group: str | None
    """None for a criterion that the judge added by itself."""
    criterion: str
    score: float
    explanation: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What a judge decided. A field is None where it doesn't apply."""

    score: float | None = None
    passed: bool | None = None
    choice: str | None = None
    output: Any = None
    explanation: str | None = None
    criteria: tuple[CriterionScore, ...] | None = None
    samples: tuple[float | bool | str, ...] | None = None
    """Each sample's own answer, where there were several."""
    consistent: bool | None = None
    """Whether a pair got the same choice in both orders."""
    orders: tuple[str, ...] | None = None
    """A pair's choice as given, then with the two swapped; both in terms of the order as given."""
    warnings: tuple[str, ...] = ()
    probabilities: Mapping[str, float] | None = None
    """Of each allowed answer, where the judge can read them from its model."""


class CallSettings(NamedTuple):
    """How a run asks, with the template's own settings already applied."""

    assess: bool = False
    """Whether the judge takes an `Assessment`."""
    samples: int | None = None
    flip: bool = True
    rubric_detail: bool = False
    raw: bool = False
    poll: bool = False
    """Whether the judge takes a `Poll`."""


@dataclass(slots=True, eq=False, repr=False)
class Plan:
    """The calls that one verdict takes, and how their replies, in the same order, become it."""

    requests: tuple[Request, ...]
    conclude: Callable[[Sequence[Reply]], Verdict]


REFUSED_KEY = Rule(
    "refused-key",
    "error",
    "A key belongs to another kind.",
    "Either the key or the kind is a mistake.",
    bad='kind: pointwise\nmetricPromptTemplate: "What is this about? {{response}}"\n'
    "choices: [billing, other]",
    good='kind: choice\nmetricPromptTemplate: "What is this about? {{response}}"\nchoices: [billing, other]',
)
IGNORED_KEY = Rule(
    "ignored-key",
    "warning",
    "A key has no effect on this kind.",
    "Readers would expect it to change the verdict.",
    bad="kind: heuristic\nheuristic: {type: json-valid, target: response}\nautorater: {samplingCount: 4}",
    good="kind: heuristic\nheuristic: {type: json-valid, target: response}",
)


class Kind(ABC):
    uses: ClassVar[frozenset[str]]
    tolerates: ClassVar[frozenset[str]] = frozenset()
    """Keys that it doesn't use and the format still allows, so a warning and not an error."""
    judged: ClassVar[bool] = True
    """Whether it needs a judge at all."""
    prompted: ClassVar[bool] = False
    """Whether the template's own prompt, model and sampling count are what the judge is given."""

    def __init__(self, name: str) -> None:
        self.name = name

    def faults(self, template: Template) -> Iterator[Fault]:
        """Everything about `template` that is wrong for this kind. It may be structurally broken."""
        for key, value in template.spec.items():
            if key in _KIND_KEYS and key not in self.uses and _has_content(value):
                yield self._misplaced(key)
        yield from self.own_faults(template)

    def _misplaced(self, key: str) -> Fault:
        fix = "remove it, or change `kind`"
        if key in self.tolerates or key in _NEVER_REFUSED:
            message = f"`{key}` has no effect on a {kind_word(self.name)} template; {fix}"
            return IGNORED_KEY.fault(("spec", key), message, on_key=True)
        return REFUSED_KEY.fault(
            ("spec", key), f"a {kind_word(self.name)} template can't have `{key}`; {fix}", on_key=True
        )

    @abstractmethod
    def own_faults(self, template: Template) -> Iterator[Fault]: ...

    @abstractmethod
    def reads(self, template: Template) -> tuple[str, ...]:
        """The inputs that reach the judge or the computation."""

    def needs(self, template: Template) -> tuple[str, ...]:
        """The inputs that a case must give."""
        return tuple(each.name for each in template.inputs if each.required)

    @abstractmethod
    def verdict_type(self, template: Template) -> VerdictType: ...

    def scale(self, template: Template) -> Scale | None:
        """The range of its scores, where it has one: declared, stated in the prompt, or the kind's own."""
        return None

    def best_score(self, template: Template) -> float | None:
        """Where the best score is not the highest, that score."""
        return None

    def choices(self, template: Template) -> tuple[str, ...]:
        return ()

    def pair(self, template: Template) -> tuple[str, str] | None:
        """The baseline's and the candidate's inputs, where it compares two."""
        return None

    @abstractmethod
    def plan(self, template: Template, values: Values, settings: CallSettings) -> Plan:
        """For a valid template and values for all that it needs. Calls nothing."""


KIND_NEEDS_KEY = Rule(
    "kind-needs-key",
    "error",
    "A key that the kind needs is missing.",
    "The kind can't give a verdict without it.",
    bad='kind: choice\nmetricPromptTemplate: "What is this about? {{response}}"',
    good='kind: choice\nmetricPromptTemplate: "What is this about? {{response}}"\nchoices: [billing, other]',
)


def missing_key(path: KeyPath, who: str, example: str) -> Fault:
    return KIND_NEEDS_KEY.fault(path, f"{who} needs `{path[-1]}`; add {example}")


UNDECLARED_INPUT = Rule(
    "undeclared-input",
    "error",
    "A key names an input that is not declared.",
    "No case could give it a value.",
    bad="kind: heuristic\nheuristic: {type: json-valid, target: answer}",
    good="kind: heuristic\nheuristic: {type: json-valid, target: response}",
    reads=(INPUT_NAMES,),
)


def undeclared_input(template: Template, path: KeyPath, name: str) -> Iterator[Fault]:
    if not template.input(name):
        declared = [each.name for each in template.inputs]
        fix = f"add it to `inputs`, or {suggest(name, declared)}" if declared else "add it to `inputs`"
        yield UNDECLARED_INPUT.fault(
            path, f"`{name}` is not a declared input; {fix}", meant=nearest(name, declared)
        )


def _has_content(value: object) -> bool:
    if isinstance(value, dict):
        return any(value.values())
    return bool(value.strip() if isinstance(value, str) else value)
