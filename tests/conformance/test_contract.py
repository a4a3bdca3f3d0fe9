"""What Mizan promises on any judge: a true verdict, or a clear error. No test asks for a wise verdict.

These run on real servers, or with `CONFORMANCE_JUDGE` on the user's own judge. See docs/guides/servers.md.
"""

import json
import os
import random
import shutil
from contextlib import nullcontext
from itertools import chain
from typing import NamedTuple

import pytest

from mizan.config import DECLARED_JUDGES
from mizan.kinds import KINDS, kind_named
from mizan.kinds.prompted import Prompted
from tests import templates
from tests.conformance import servers
from tests.media import media_template
from tests.support import ROOT, template, write

pytestmark = pytest.mark.conformance

OWN_JUDGE = os.environ.get("CONFORMANCE_JUDGE")
# A model may give any of these. Any other error shows that the request or the set-up is wrong.
POOR_ANSWERS = ("truncated", "unreadable", "off-scale", "empty")
TEXTS = ("Thank you for waiting.", "Go away.", "Your invoice is attached.", "We are sorry.")
BRIEF = {"systemInstruction": "You are a judge. Each explanation is one short sentence."}
RATE = {**BRIEF, "metricPromptTemplate": 'Rate the politeness of "{{response}}" from 1 to 5.'}
POLITE = {**BRIEF, "metricPromptTemplate": 'Is "{{response}}" polite?'}
TOPIC = 'Is "{{response}}" about billing, or some other topic?'
RUBRIC = templates.rubric(**RATE, rubricGroups={"tone": ["It is kind"]}, rubricDetail=templates.SCALE)
ON_SCALE = pytest.approx(3, abs=2)
LEGIBLE = "Is this poster easy to read? Explain in one short sentence. "
LOOK = media_template("boul", LEGIBLE + "{{picture}}", picture="image")
POSTERS = sorted((ROOT / "examples/packs/posters").rglob("*.png"))


class Judge(NamedTuple):
    name: str
    context: int | None


# `live` keeps the user's settings, which every other test is cut off from.
OWN = [pytest.param("own", marks=pytest.mark.live, id=OWN_JUDGE)]


@pytest.fixture(scope="module")
def servers_home(tmp_path_factory):
    return tmp_path_factory.mktemp("servers")


@pytest.fixture(scope="module", params=OWN if OWN_JUDGE else ["ollama", "llama_cpp"])
def server(request, servers_home):
    """pytest stops one server before it starts the next."""
    with (
        nullcontext() if request.param == "own" else getattr(servers, request.param)(servers_home) as running
    ):
        yield running


@pytest.fixture
def judge(server, monkeypatch):
    if server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        return Judge("openai", server.context)
    if OWN_JUDGE not in DECLARED_JUDGES:
        pytest.exit(f"CONFORMANCE_JUDGE must be one of {', '.join(DECLARED_JUDGES)}, not `{OWN_JUDGE}`")
    context = os.environ.get("CONFORMANCE_CONTEXT")
    if context and not context.isdecimal():
        pytest.exit(f"CONFORMANCE_CONTEXT must be a number of tokens, such as 4096, not `{context}`")
    return Judge(OWN_JUDGE, int(context) if context else None)


@pytest.fixture
def ask(mizan):
    return lambda judge, text, *flags, cache=False, **fields: _ask(mizan, judge, text, flags, cache, fields)


def _ask(mizan, judge, text, flags, cache, fields):
    """One case's result from the installed command, held to what is true of every result."""
    write("template.yaml", text.encode())
    write("case.jsonl", json.dumps(fields))
    # Vertex AI's evaluation service gives raw output in place of a verdict.
    flags = [*flags, *["--raw"] * (judge.name != "vertex"), *["--no-cache"] * (not cache)]
    run = mizan.process(
        "eval", "run", "template.yaml", "--data", "case.jsonl", "--judge", judge.name, *flags, "-o", "json"
    )
    assert "Traceback" not in run.err
    assert run.code in (0, 3), run.err
    (result,) = run.json["results"]
    print(run.err, json.dumps(result | {"fields": "..."}))
    if result["status"] == "ok":
        assert run.code == 0
        assert result["provenance"]["judge"] == judge.name and result["provenance"]["model"]
    else:
        assert run.code == 3
        assert result["error"]["kind"] != "internal" and result["error"]["message"]
        assert [result[key] for key in ("score", "passed", "choice", "output")] == [None] * 4
    return result


def first_verdict(results):
    """A small model may fumble a case, but a judge that gives no verdict at all has shown nothing."""
    errors = []
    for result in results:
        if result["status"] == "ok":
            return result
        assert result["error"]["kind"] in POOR_ANSWERS, result["error"]["message"]
        errors.append(result["error"]["message"])
    pytest.fail(f"no case got a verdict: {errors}")


def replies(result):
    """The JSON that the judge sent, read here without Mizan's help."""
    texts = (each.rpartition("</think>")[2] for each in result["raw"] or ())
    return [json.JSONDecoder().raw_decode(each, each.index("{"))[0] for each in texts]


def same(sent, reported):
    """Mizan takes `"4"` for 4, and a choice in any case."""
    if isinstance(reported, dict):
        return sent == reported
    return (
        float(sent) == reported
        if type(reported) in (int, float)
        else f"{sent}".lower() == f"{reported}".lower()
    )


# For each kind: its template, the result's key, and the values that it allows.
SINGLE_KINDS = {
    "boul": (templates.boul(**POLITE), "passed", [True, False]),
    "choice": (templates.choice(**BRIEF, metricPromptTemplate=TOPIC), "choice", ["billing", "other"]),
    "score": (templates.scored(**RATE), "score", [ON_SCALE]),
    "pointwise": (template(**RATE), "score", [ON_SCALE]),
    "rubric": (RUBRIC, "score", [ON_SCALE]),
    "custom_schema": (
        templates.custom(metricPromptTemplate='Is "{{response}}" urgent?'),
        "output",
        [{"urgent": True}, {"urgent": False}],
    ),
}
assert {*SINGLE_KINDS, "pairwise"} == {name for name in KINDS if isinstance(kind_named(name), Prompted)}


@pytest.mark.parametrize("kind", SINGLE_KINDS)
def test_the_verdict_is_the_one_that_the_judge_gave(ask, judge, kind):
    text, key, allowed = SINGLE_KINDS[kind]
    result = first_verdict(ask(judge, text, response=each) for each in TEXTS)
    verdict = result[key]
    assert ({"urgent": verdict["urgent"]} if key == "output" else verdict) in allowed
    for reply in replies(result):
        assert same(reply if key == "output" else reply[key], verdict)


def test_each_criterion_of_a_rubric_gets_a_score(ask, judge):
    result = first_verdict(ask(judge, RUBRIC, "--rubric-detail", response=each) for each in TEXTS)
    (criterion,) = result["criteria"]
    assert criterion["score"] == ON_SCALE
    for reply in replies(result):
        assert same(reply["criteria"]["c1"]["score"], criterion["score"])


def test_a_pair_is_won_only_in_both_orders(ask, judge):
    text = templates.pairwise(**BRIEF, metricPromptTemplate='Which is more polite, "{{old}}" or "{{new}}"?')
    result = first_verdict(ask(judge, text, "--flip", old=each, new="Good morning.") for each in TEXTS)
    assert result["choice"] in ("BASELINE", "CANDIDATE", "TIE")
    if judge.name != "vertex":
        given, swapped = (reply["choice"].upper() for reply in replies(result))
        wins = {("BASELINE", "CANDIDATE"): "BASELINE", ("CANDIDATE", "BASELINE"): "CANDIDATE"}
        assert result["choice"] == wins.get((given, swapped), "TIE")


def test_a_prebuilt_metric_is_judged_by_vertex_and_refused_elsewhere(mizan, ask, judge):
    text = templates.native("prebuilt", "fluency", inputs=("response",))
    if judge.name == "vertex":
        assert first_verdict(ask(judge, text, response=each) for each in TEXTS)["score"] == ON_SCALE
    else:
        path = write("template.yaml", text)
        run = mizan.process("eval", "run", path, "--field", "response=Hi", "--judge", judge.name)
        assert run.code == 2 and "--judge vertex" in run.err


@pytest.mark.parametrize("times_the_context", [1.1, 8])
def test_a_prompt_beyond_the_context_is_never_scored(ask, judge, times_the_context):
    """Each word is a token or more. A slight excess is the harder one to notice."""
    count = int((judge.context or 4096) * times_the_context)
    words = ["the", "order", "came", "late", "and", "we", "were", "very", "happy", "with", "your", "help"]
    long = " ".join(random.Random(0).choices(words, k=count))
    result = ask(judge, templates.boul(**POLITE), response=long, cache=True)
    if result["status"] == "ok":
        tokens = result["provenance"]["tokens"]
        assert not judge.context, f"{count} words got a verdict in a context of {judge.context}: {tokens}"
        if not tokens:
            pytest.skip("the judge counts no tokens; give its context length as CONFORMANCE_CONTEXT")
        assert tokens["input"] >= count, f"{count} words got a verdict, and the judge read {tokens}"
        pytest.skip(f"the judge read all {count} words; give its context length as CONFORMANCE_CONTEXT")
    message = result["error"]["message"]
    assert any(each in message.lower() for each in ("context", "too long", "token count")), message
    again = ask(judge, templates.boul(**POLITE), response=long, cache=True)
    assert again["status"] == "error" and not again["cached"]


def test_a_wrong_model_is_refused_or_the_served_one_is_recorded(mizan, ask, judge):
    wrong = {"openai": "no-such-model", "local": "./no-such-model"}.get(judge.name, "gemini-no-such-model")
    text = templates.boul(**POLITE)
    if judge.name == "local":
        run = mizan.process(
            "eval", "run", write("t.yaml", text), "--field=response=Hi", "--judge=local", "--model", wrong
        )
        assert run.code in (2, 3) and wrong in run.out + run.err
        return
    for each in TEXTS:
        result = ask(judge, text, "--model", wrong, response=each)
        if result["status"] == "ok":
            served = result["provenance"].get("served_model")
            assert served not in (None, wrong), f"the verdict is credited to `{wrong}`, which never ran"
            return
        if result["error"]["kind"] not in POOR_ANSWERS:
            break
    assert result["error"]["kind"] == "not-found" and wrong in result["error"]["message"], result["error"]


def test_an_image_is_seen_or_refused(ask, judge):
    if "image" not in DECLARED_JUDGES[judge.name].modalities:
        pytest.skip(f"the {judge.name} judge takes no images")
    results = looks(ask, judge)
    first = next(results)
    if first["status"] == "ok" or first["error"]["kind"] in POOR_ANSWERS:
        assert_seen(first_verdict(chain([first], results)), ask, judge)
    else:
        assert first["error"]["kind"] == "bad-request", first["error"]["message"]


@pytest.mark.skipif(bool(OWN_JUDGE), reason="only your own judge is tested")
@pytest.mark.parametrize("server", ["llama_cpp_vision"], indirect=True)
def test_an_image_reaches_a_model_that_takes_one(ask, judge):
    assert_seen(first_verdict(looks(ask, judge)), ask, judge)


def looks(ask, judge):
    return (ask(judge, LOOK, picture=shutil.copy(each, each.name)) for each in POSTERS)


def assert_seen(result, ask, judge):
    """An image shows in the count of tokens, however well the model sees. A dropped one leaves a few."""
    if not result["provenance"]["tokens"]:
        pytest.skip("the judge counts no tokens, so nothing shows that it got the image")
    blind = templates.boul(metricPromptTemplate=LEGIBLE + "{{response}}")
    without = first_verdict(ask(judge, blind, response=each) for each in "-.?!")
    added = result["provenance"]["tokens"]["input"] - without["provenance"]["tokens"]["input"]
    assert added > 30, f"the image added only {added} tokens, so the verdict was given without it"
