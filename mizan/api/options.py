"""The options of a run, for a front end to offer and to fill in."""

from mizan.evaluation.options import (
    MOST_FRAMES,
    Declaration,
    EvaluationOptions,
    Options,
    declarations,
)
from mizan.judges.base import Observer

__all__ = [
    "MOST_FRAMES",
    "Declaration",
    "EvaluationOptions",
    "Observer",
    "Options",
    "declarations",
]
