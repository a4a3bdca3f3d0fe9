import pytest

from mizan import InputError, Scale
from mizan.api.further_options import GoodOptions
from mizan.kinds.base import Verdict
from mizan.kinds.pairwise import PAIR_CHOICES
from mizan.results.good import PossibleVerdicts, good_verdicts

METRICS = [
    PossibleVerdicts("a/toxic", "passed"),
    PossibleVerdicts("a/tone", "score", Scale(1, 5)),
    PossibleVerdicts("a/length", "score", Scale(-2, 2), 0),
    PossibleVerdicts("a/pair", "choice", choices=PAIR_CHOICES),
    PossibleVerdicts("a/end", "choice", choices=("solved", "stuck")),
]


def goods(given):
    return good_verdicts(GoodOptions(good=given).good, METRICS)


@pytest.mark.parametrize(
    ("given", "metric", "field", "worst_to_best"),
    [
        (None, "a/toxic", "passed", [False, True]),
        (False, "a/toxic", "passed", [True, False]),
        ("false", "a/tone", "score", [1, 5]),
        ("low", "a/tone", "score", [5, 2, 1]),
        ({"a/tone": 1}, "a/tone", "score", [5, 2, 1]),
        (["a/tone=3", "low"], "a/tone", "score", [5, 2, 3]),
        (None, "a/length", "score", [2, -1, 0]),
        (None, "a/pair", "choice", ["BASELINE", "TIE", "CANDIDATE"]),
        ("baseline", "a/pair", "choice", ["CANDIDATE", "TIE", "BASELINE"]),
        ("Solved", "a/end", "choice", ["stuck", "solved"]),
    ],
)
def test_a_better_verdict_has_more_merit(given, metric, field, worst_to_best):
    good = goods(given)[metric]
    merits = [good.merit(Verdict(**{field: each})) for each in worst_to_best]
    assert merits == sorted(set(merits))
    assert good.merit(Verdict()) is None


def test_a_choice_has_no_good_verdict_of_its_own():
    assert "a/end" not in goods(None)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("a/tone=9", "a/tone takes high, low or the best score"),
        ("a/pair=tie", "BASELINE"),
        ("maybe", "a/toxic takes true or false"),
        ("a/tones=1", "`a/tone`"),
        (["true", "false"], "more than once"),
        ("=true", "name a metric"),
    ],
)
def test_a_verdict_that_no_metric_gives_is_refused(given, said):
    with pytest.raises(InputError, match=said):
        goods(given)
