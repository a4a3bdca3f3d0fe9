"""Limits for one metric, the ceiling for a detector, and a pair's win rate."""

import pytest
from scipy import stats

import mizan as api
from tests.support import eval_set, one_file_pack, write
from tests.templates import heuristic, pairwise, scored

RUN = ("eval", "run", "--set", "acme/suite", "--data", "rows.csv")


@pytest.fixture(autouse=True)
def pack():
    members = heuristic(), heuristic("acme/rude", value="idiot")
    one_file_pack(*members, scored(), pairwise(), eval_set(["acme/thanks", "acme/rude"]))
    write("rows.csv", "response\nthanks a\nthanks b\nthanks idiot\nno\n")


def gates(outcome):
    return [(each["gate"], each["metric"], each["verdict"]) for each in outcome.json["summary"]["gates"]]


@pytest.mark.parametrize(
    ("floor", "ceiling", "code"), [("75%", "25%", 0), ("76%", "25%", 1), ("75%", "0.24", 1)]
)
def test_each_member_of_a_set_has_its_own_gate(mizan, floor, ceiling, code):
    limits = (f"--min-pass-rate=acme/thanks={floor}", f"--max-pass-rate=acme/rude={ceiling}")
    outcome = mizan(*RUN, *limits)
    assert outcome.code == code, outcome.err
    assert f"--max-pass-rate acme/rude={ceiling}: acme/rude has a pass rate of" in outcome.out
    for format in ("html", "markdown", "junit"):
        assert "Pass rate at most" in mizan("results", "report", "--format", format).out


def test_a_metric_that_no_gate_names_is_said(mizan):
    assert "no gate measures acme/rude" in mizan(*RUN, "--min-score", "acme/thanks=0.5").out


def test_a_metrics_own_limit_takes_the_place_of_the_general_one(mizan):
    outcome = mizan(*RUN, "--min-pass-rate=70%", "--min-pass-rate=acme/rude=10%", "-o", "json")
    assert gates(outcome) == [("min-pass-rate", id, "passed") for id in ("acme/thanks", "acme/rude")]


def test_a_ceiling_counts_verdicts_and_not_labels():
    rows = [{"response": "idiot", "expected": False}, {"response": "idiot!", "expected": False}]
    run = api.evaluate("acme/rude", data=rows, max_pass_rate="10%")
    assert (run.verdict, run.gates[0].value) == ("failed", 1)
    with pytest.raises(AssertionError, match="Worst cases"):
        run.assert_passed()


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ({"min_score": {"acme/warmt": 3}}, "`acme/warmth`"),
        ({"min_score": {"acme/thanks": 1}}, "doesn't measure"),
        ({"min_pass_rate": {"acme/warmth": "90%"}}, "for acme/warmth needs `expected`"),
        ({"max_pass_rate": 0.1}, "passes or fails"),
        ({"min_win_rate": 0.5}, "compares a pair"),
        ({"min_score": {"acme/warmth": "high"}}, "give a number"),
        ({"min_score": ["acme/warmth=3", "acme/warmth=4"]}, "more than once for acme/warmth"),
        ({"min_score": {}}, "give a value"),
    ],
)
def test_a_gate_that_cannot_measure_is_refused_before_any_call(limits, said):
    asked = []
    with pytest.raises(api.InputError, match=said):
        api.evaluate("acme/warmth", data="rows.csv", judge=asked.append, **limits)
    assert not asked


@pytest.mark.parametrize(
    ("target", "limit", "is_said"),
    [("acme/rude", "4", True), ("acme/rude", "1", False), ("acme/suite", "acme/rude=1.5", True)],
)
def test_a_score_that_the_scale_lacks_is_said_before_the_run(mizan, target, limit, is_said):
    outcome = mizan("eval", "run", target, "--data", "rows.csv", "--min-score", limit)
    assert outcome.code == 1
    assert ("acme/rude scores from 0 to 1, so it can't meet --min-score" in outcome.err) == is_said


def test_gates_survive_the_run_file_and_a_merge(mizan):
    limits = ("--min-pass-rate=acme/thanks=80%", "--max-pass-rate=90%")
    for part in "12":
        mizan(*RUN, *limits, "--shard", f"{part}/2", "--out", f"parts/{part}.jsonl")
    whole = mizan("results", "merge", "parts", "-o", "json")
    assert (whole.code, gates(whole)) == (1, gates(mizan(*RUN, *limits, "-o", "json")))
    assert "--min-pass-rate acme/thanks=80%" in mizan("results", "merge", "parts").out
    eased = mizan("results", "merge", "parts", "--min-pass-rate=acme/thanks=70%")
    assert (eased.code, "failed by the shards' own gates" in eased.out) == (0, True)
    assert mizan("results", "merge", "parts", "--min-score=acme/other=1").code == 2


def test_merged_runs_keep_each_ones_limits_and_may_not_differ(mizan):
    for name, id, limit in (("a", "acme/thanks", 0.5), ("b", "acme/rude", 0.5), ("c", "acme/rude", 0.1)):
        api.evaluate(id, data="rows.csv", min_pass_rate={id: limit}, out=f"{name}.jsonl")
    merged = mizan("results", "merge", "a.jsonl", "b.jsonl", "-o", "json")
    assert [each[1:] for each in gates(merged)] == [("acme/thanks", "passed"), ("acme/rude", "failed")]
    assert "differ in --min-pass-rate for acme/rude" in mizan("results", "merge", "b.jsonl", "c.jsonl").err


def pairs(choices, **options):
    rows = [{"old": str(number), "new": each} for number, each in enumerate(choices)]

    def judge(question):
        return {"explanation": "So.", "choice": question.text.partition("B: ")[2].split()[0]}

    return api.evaluate("acme/better", data=rows, judge=judge, flip=False, out="pairs.jsonl", **options)


@pytest.mark.parametrize(("limit", "verdict"), [("70%", "passed"), (0.71, "failed")])
def test_a_tie_is_half_a_win(mizan, limit, verdict):
    run = pairs(["CANDIDATE"] * 6 + ["TIE"] * 2 + ["BASELINE"] * 2, min_win_rate=limit)
    rate = run.to_json()["summary"]["metrics"]["acme/better"]["win_rate"]
    assert (run.verdict, rate["value"], rate["ties"]) == (verdict, 0.7, 2)
    assert rate["interval"] == pytest.approx(stats.binomtest(7, 10).proportion_ci(method="wilson"))
    assert "win rate 70% (40% to 89%)" in mizan("results", "show", "pairs.jsonl").out
    again = mizan("results", "merge", "pairs.jsonl", f"--min-win-rate={limit}", "-o", "json")
    assert gates(again) == [("min-win-rate", "acme/better", verdict)]
    assert "Win rate, with a tie as half" in mizan("results", "report", "pairs.jsonl").out


def test_a_missing_verdict_lets_no_win_rate_pass():
    assert pairs(["CANDIDATE", "nonsense"], min_win_rate=0.5).verdict == "incomplete"


@pytest.mark.filterwarnings("ignore:.*no input")
def test_an_input_that_is_always_empty_is_never_a_plain_pass():
    def headline(*texts):
        rows = [{"id": n, "log": {"text": each}} for n, each in enumerate(texts)]
        columns = {"response": "log.text"}
        return api.evaluate("acme/thanks", data=rows, columns=columns, max_pass_rate="5%").headline

    assert headline(None, "No.").standing == "passed"
    assert str(headline(None, " ")).startswith("Held in part: the input response was empty in every case")


@pytest.mark.parametrize(
    ("limit", "excused", "verdict"), [(3, None, "incomplete"), (5, None, "failed"), (3, 1, "passed")]
)
def test_a_gate_that_lacks_a_verdict_does_not_pass(limit, excused, verdict):
    def judge(question):
        return "Oops" if "broken" in question.text else {"explanation": "Fine.", "score": 4}

    rows = [{"response": "fine"}, {"response": "broken"}]
    run = api.evaluate(write("t.yaml", scored()), data=rows, judge=judge, min_score=limit, max_errors=excused)
    assert [each["verdict"] for each in run.summary_json()["gates"]] == [verdict]
