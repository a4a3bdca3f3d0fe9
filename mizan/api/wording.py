"""How verdicts and figures are worded, so that every front end says them alike."""

from mizan.results.cost import cost_line, money
from mizan.results.headline import NO_GATE, Headline
from mizan.results.markdown import markdown_table, markdown_text, marked_title
from mizan.results.run import gate_lines, run_facts
from mizan.results.summary import grouped, split_by_tag
from mizan.results.wording import (
    card_outcome,
    case_cell,
    case_line,
    interval,
    metric_result,
    number,
    percent,
    probabilities,
    reason,
    set_facts,
    share,
    value,
    verdict_text,
)

__all__ = [
    "NO_GATE",
    "Headline",
    "card_outcome",
    "case_cell",
    "case_line",
    "cost_line",
    "gate_lines",
    "grouped",
    "interval",
    "markdown_table",
    "markdown_text",
    "marked_title",
    "metric_result",
    "money",
    "number",
    "percent",
    "probabilities",
    "reason",
    "run_facts",
    "set_facts",
    "share",
    "split_by_tag",
    "value",
    "verdict_text",
]
