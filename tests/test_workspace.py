"""`mizan.Workspace`, and values in place of files."""

import dataclasses
import inspect
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from datetime import date
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mizan as api
from mizan.api.further_options import CalibrationOptions, ProbeOptions, RankingOptions, RegressionOptions
from mizan.api.options import EvaluationOptions, declarations
from tests.media import media_bytes, media_file, media_template
from tests.support import cases, commit, eval_set, manifest, one_file_pack, template, write
from tests.templates import heuristic

ROWS = [{"id": "a", "response": "thanks!"}, {"id": "b", "response": "No."}]


def scoring(score):
    return lambda question: {"explanation": "So.", "score": score}


def refilled():
    row = {"fields": {}}
    for each in ROWS:
        row["id"], row["fields"]["response"] = each.values()
        yield row


@pytest.fixture
def acme():
    own = cases({"id": "own", "metric": "acme/thanks", "fields": {"response": "thanks"}})
    one_file_pack(template(), heuristic(), eval_set(["acme/tone", "acme/thanks"]), own)


def test_several_missing_names_are_asked_for_in_one_mapping():
    one_file_pack(media_template(id="acme/two", one="text", other="text"))
    with pytest.raises(api.InputError, match=r"`fields=\{'one': …, 'other': …\}`"):
        api.evaluate("acme/two")
    with pytest.raises(api.InputError, match=r"`columns=\{'one': 'KEY', 'other': 'KEY'\}`"):
        api.evaluate("acme/two", data=[{"x": 1, "y": 2}])


def test_a_program_is_warned_of_rows_with_nothing_to_judge(acme):
    with pytest.warns(UserWarning, match="the data has 2 rows with no input, from row 2") as said:
        api.evaluate("acme/thanks", data=[{"response": each} for each in ("Hi", None, float("nan"))])
    assert said[0].filename == __file__


@pytest.mark.filterwarnings("ignore:.*no-scale")
def test_a_case_with_no_id_is_named_by_the_last_reading_of_each_column():
    members = [
        media_template(id=f"acme/m{n}", thing=each) for n, each in enumerate(("text", "image", "text"))
    ]
    one_file_pack(*members, eval_set([f"acme/m{n}" for n in range(3)]))
    rows = [{"thing": media_file("image").name}]
    of_set, alone = (api.evaluate(each, data=rows, judge=scoring(1)) for each in ("acme/suite", "acme/m2"))
    assert of_set.results[0].case == alone.results[0].case


def test_a_workspace_reads_and_writes_in_its_own_folder_only(tmp_path):
    pack = {"packs/acme/mizan-pack.yaml": manifest(), "packs/acme/templates/thanks.yaml": heuristic()}
    commit("repo", pack | {"rows.csv": "response,expected\nthanks,yes\nno,no\n", "reply.txt": "thanks"})
    write("rows.csv", "response\nthe wrong file\n")
    workspace = api.Workspace("repo")
    os.chdir(write("elsewhere/note", "").parent)
    run = workspace.evaluate("acme/thanks", data="rows.csv", save=True)
    assert [each.passed for each in run.results] == [True, False]
    assert run.path.parent == tmp_path / "repo/.mizan/runs"
    assert workspace.read_run().info.id == run.info.id
    assert workspace.evaluate("acme", {"response": Path("reply.txt")}, out="one.jsonl").results[0].passed
    assert workspace.read_run("one.jsonl").results[0].passed
    assert workspace.calibrate("packs/acme", data="rows.csv").metrics["acme/thanks"].n == 2
    assert workspace.compare("latest", run).verdict == "passed"
    assert workspace.load("packs/acme").packs == ("acme",)
    write(
        tmp_path / "repo/packs/acme/templates/thanks.yaml",
        heuristic().replace("value: thank", "value: cheer"),
    )
    assert workspace.validate("packs").diagnostics == ()
    assert {each.file for each in workspace.lint().diagnostics} <= {*pack, "packs/acme"}
    assert workspace.diff(against="HEAD").changes
    assert [each.name for each in Path().iterdir()] == ["note"]


def test_two_workspaces_run_at_once_each_with_its_own_settings(standin):
    def run(name):
        write(f"{name}/packs/{name}.yaml", "---\n".join([manifest(name), template(f"{name}/tone")]))
        workspace = api.Workspace(
            name, settings={"judge": "gemini", "default_model": f"gemini-{name}"} | {"gemini-api-key": "key"}
        )
        results = workspace.evaluate(f"{name}/tone", data=ROWS).results
        return {(each.provenance.judge, each.provenance.model, each.status) for each in results}

    standin.always(4)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run, ["one", "two"])) == [
            {("gemini", "gemini-one", "ok")},
            {("gemini", "gemini-two", "ok")},
        ]


@pytest.mark.parametrize(
    "data",
    [
        lambda: ROWS,
        lambda: iter(ROWS),
        refilled,
        lambda: pd.DataFrame(ROWS),
        lambda: pd.DataFrame(ROWS).set_index("id"),
        lambda: pl.DataFrame(ROWS),
        lambda: [{"id": row["id"], "fields": {"response": row["response"].encode()}} for row in ROWS],
        lambda: [write(f"{row['id']}.json", json.dumps(row)) for row in ROWS],
    ],
)
def test_each_form_of_data_gives_the_same_run(acme, data):
    run = api.evaluate("acme/thanks", data=data(), min_pass_rate="50%")
    assert [(each.case, each.row, each.passed) for each in run.results] == [("a", 1, True), ("b", 2, False)]
    assert (run.verdict, run.gates[0].limit) == ("passed", 0.5)


@pytest.mark.parametrize("frame", [list, pd.DataFrame, pl.DataFrame])
def test_numbers_and_gaps_read_as_they_would_in_a_file(acme, frame):
    rows = [
        {"id": 1, "response": "x", "expected": 4, "day": date(2026, 1, 2), "paid": True, "also": ["a"]},
        {"id": 2, "response": "y", "expected": None, "day": None, "paid": None, "also": None},
    ]
    first, second = api.evaluate("acme/tone", data=frame(rows), judge=scoring(4)).results
    assert (first.case, first.expected, first.meets_expected) == ("1", 4, True)
    assert first.tags == {"day": "2026-01-02", "paid": "true", "also": '["a"]'}
    assert (second.case, second.expected, second.tags) == ("2", None, {})


def test_numpys_values_are_read_as_pythons(acme):
    rows = [{"id": np.int64(7), "response": np.str_("Hi"), "expected": np.float32("nan")}]
    (result,) = api.evaluate("acme/tone", data=rows, judge=scoring(4), limit=np.int64(1)).results
    assert (result.case, result.fields, result.expected) == ("7", {"response": "Hi"}, None)


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *[
            (gap, None)
            for gap in (pd.NaT, pd.NA, Decimal("NaN"), Decimal("sNaN"), np.datetime64("NaT", "ns"))
        ],
        (np.datetime64("2026-01-02T03:04", "ns"), "2026-01-02 03:04:00"),
        (np.datetime64("2026-01-02"), "2026-01-02"),
        (np.timedelta64(10**9, "ns"), "0:00:01"),
        (np.float32(0.1), "0.1"),
        (np.array([0.1], "float32"), "[0.1]"),
        ([np.float32(0.1), pd.NA], "[0.1, null]"),
    ],
)
def test_a_value_reads_as_it_prints(acme, value, cell):
    (result,) = api.evaluate("acme/thanks", data=[{"response": "Hi", "note": value}]).results
    assert result.tags.get("note") == cell


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frames_narrow_floats_read_as_they_print(acme, frame):
    data = frame({"response": ["a", "b"], "cost": np.array([0.1, np.nan], "float32")})
    assert [each.tags for each in api.evaluate("acme/thanks", data=data).results] == [{"cost": "0.1"}, {}]


@pytest.mark.parametrize("error", [ValueError("mine"), FileNotFoundError("mine")])
def test_an_error_in_the_callers_generator_is_their_own(acme, error):
    def rows():
        yield ROWS[0]
        raise error

    with pytest.raises(type(error)) as caught:
        api.evaluate("acme/thanks", data=rows())
    assert caught.value is error and caught.traceback[-1].name == "rows"


def test_a_function_sees_the_callers_context(acme):
    score = ContextVar("score", default=1)
    score.set(4)
    run = api.evaluate("acme/tone", data=ROWS, judge=lambda asked: scoring(score.get())(asked), concurrency=2)
    assert [each.score for each in run.results] == [4, 4]


def test_an_observer_needs_only_notice(acme):
    heard = []
    run = api.evaluate(
        "acme/tone", data=ROWS, judge=scoring(4), observer=SimpleNamespace(notice=heard.append)
    )
    assert not run.errors and heard[0].startswith("Judge: callable")


@pytest.mark.parametrize(
    "call",
    [api.Workspace, api.validate, api.lint, api.load, api.diff, api.compare, api.read_run, api.preview],
)
def test_an_unknown_keyword_is_an_input_error_and_a_type_error(call):
    with pytest.raises(api.InputError, match="unknown option `nope`") as caught:
        call(nope=1)
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize("name", ["x" * 300 + ".jsonl", "half\ud83d.jsonl"], ids=["long", "surrogate"])
def test_a_name_that_no_file_can_have_is_explained(acme, name):
    write("picture.yaml", media_template(picture="image"))
    for call in [
        *(api.Workspace, api.validate, api.lint, api.load, api.read_run, api.evaluate, api.preview),
        lambda name: api.diff(name, against="HEAD"),
        lambda name: api.compare(name, name),
        lambda name: api.evaluate("acme/thanks", data=name),
        lambda name: api.evaluate("acme/thanks", out=name),
        lambda name: api.evaluate(eval_set=name),
        lambda name: api.evaluate("acme/thanks", {"response": Path(name)}),
        lambda name: api.evaluate("acme/thanks", data=[{"response": Path(name)}]),
        lambda name: api.evaluate("picture.yaml", {"picture": name}, judge=scoring(4)),
        lambda name: api.evaluate("picture.yaml", data=[{"picture": name}], judge=scoring(4)),
    ]:
        with pytest.raises((api.InputError, api.SourceError)):
            call(name)


def test_bytes_are_judged_as_the_file_would_be():
    one_file_pack(media_template(picture="image"))
    seen = []

    def judge(question):
        seen.extend(part.read() for part in question.parts if isinstance(part, api.Media))
        return '{"explanation": "So.", "score": 3}'

    content, file = media_bytes("image"), media_file("image", "a.png")
    runs = [
        api.evaluate(None, {"picture": content}, judge=judge),
        api.evaluate(data=[{"picture": bytearray(content)}], judge=judge, out="run.jsonl"),
        api.evaluate(data=[{"picture": file}], judge=judge),
    ]
    assert seen == [content] * 3
    assert len({run.results[0].case for run in [*runs, api.read_run("run.jsonl")]}) == 1
    with pytest.raises(api.InputError, match="row 1, column `picture`: its content holds text"):
        api.evaluate(data=[{"picture": b"a cat"}], judge=judge)


def test_a_loaded_template_or_set_is_a_target_wherever_the_program_then_goes(acme):
    library = api.load()
    os.chdir(write("elsewhere/note", "").parent)
    assert [each.case for each in api.evaluate(library.get("acme/thanks")).results] == ["own"]
    assert api.evaluate(library.sets[0], data=ROWS[:1], judge=scoring(5)).sets[0].score == 3
    with pytest.raises(api.InputError, match="not as `load` gave it"):
        api.evaluate(dataclasses.replace(library.templates[0], prompt="Other: {{response}}"), data=ROWS)


def test_a_function_is_cached_only_under_a_name(acme):
    def scores(score, **options):
        return [
            each.score
            for each in api.evaluate("acme/tone", data=ROWS, judge=scoring(score), **options).results
        ]

    assert (scores(1), scores(2)) == ([1, 1], [2, 2])
    assert (scores(3, model="mine"), scores(4, model="mine"), scores(5, model="new")) == (
        [3, 3],
        [3, 3],
        [5, 5],
    )


def test_a_test_that_fails_inside_a_judge_is_not_swallowed(acme):
    with pytest.raises(pytest.fail.Exception, match="was called"):
        api.evaluate("acme/tone", data=ROWS, judge=lambda question: pytest.fail("was called"))


KINDS_OF_RUN = (EvaluationOptions, CalibrationOptions, ProbeOptions, RankingOptions, RegressionOptions)


@pytest.mark.parametrize("name", sorted({name for kind in KINDS_OF_RUN for name in declarations(kind)}))
def test_every_option_refuses_a_value_of_no_sense(acme, name):
    needs = {api.regress: {"against": "HEAD"}, api.rank: {"data": ROWS, "group": "id"}}
    calls = (api.evaluate, api.calibrate, api.regress, api.probe, api.rank)
    call = next(each for each in calls if name in _arguments(each))
    with pytest.raises(api.InputError) as caught:
        call(**needs.get(call, {}) | {name: object()})
    assert (caught.value.code, caught.value.terms[0].name) == ("bad-option", name)
    assert caught.value.remedy and "--" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"min_pass_rate": 90}, "such as 0.9 or 90%"),
        ({"min_score": float("nan")}, "give a number"),
        ({"limit": 1.5}, "whole number"),
        ({"cache": "false"}, "True or False"),
        ({"shard": (3, 2)}, "from 1 to N"),
        ({"data": {"response": ["a", "b"]}}, "rows such as"),
        ({"data": pl.LazyFrame(ROWS)}, "collected"),
        ({"data": pd.DataFrame([["a", "b"]], columns=["response"] * 2)}, "a name of its own"),
        ({"data": ["Hi there.", "Bye"]}, "no file 'Hi there.'; give a path, several, rows such as"),
        ({"data": pd.Series(["Hi", "x" * 300, ""])}, "rows such as"),
        ({"data": pl.Series(["Hi"])}, "rows such as"),
        ({"data": []}, "has no rows"),
        ({"data": [["Hi"]]}, "row 1: a row must name its values"),
        ({"data": [{"response": object()}]}, "of type object"),
        ({"data": [{"reply": "Hi"}]}, "`columns={'response': 'reply'}`"),
        ({"data": ROWS, "seed": 1}, "give `sample` too"),
        ({}, "`fields={'response': …}`"),
        ({"set": "acme/suite"}, "did you mean `eval_set`?"),
        ({"no_cache": True}, "`cache=False`"),
        ({"dry_run": True}, "`preview`"),
        ({"limit": pd.DataFrame(ROWS)}, "`limit` can't be this DataFrame; "),
    ],
)
def test_a_wrong_argument_is_explained_in_pythons_words(acme, options, said):
    with pytest.raises(api.InputError) as caught:
        api.evaluate("acme/tone", **options)
    assert said in str(caught.value) and "--" not in str(caught.value)


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.Workspace("nowhere"),
        lambda: api.Workspace(3),
        lambda: api.Workspace(settings={"juge": "openai"}),
        lambda: api.Workspace(settings="judge=openai"),
        lambda: api.validate(3),
        lambda: api.lint(["packs"], fix=True),
        lambda: api.load(ref=1),
        lambda: api.diff(against=None),
        lambda: api.read_run(None),
        lambda: api.compare(1, 2),
        lambda: api.evaluate("acme/thanks", data=ROWS).to_json(by=3),
        lambda: api.regress(),
        lambda: api.evaluate("acme/tone", {}, "rows.csv"),
    ],
)
def test_no_wrong_argument_is_a_bare_exception(acme, call):
    with pytest.raises(api.InputError):
        call()


@pytest.mark.parametrize(
    ("call", "in_python", "command", "in_terminal"),
    [
        (
            lambda: api.lint(select="nope"),
            "docs/reference/rules.md",
            "pack lint --select nope",
            "`mizan pack lint --list-rules`",
        ),
        (api.read_run, "`evaluate` with `save=True` first", "results show latest", "`mizan eval run` first"),
        (
            lambda: api.read_run("a.csv"),
            "`evaluate` with `out=",
            "results show a.csv",
            "`mizan eval run` with --out FILE",
        ),
        (
            lambda: api.evaluate(limit=0),
            "can't be 0",
            "eval run --limit 0",
            "can't be '0'; give a whole number",
        ),
    ],
)
def test_each_front_end_gets_a_remedy_that_it_can_follow(acme, mizan, call, in_python, command, in_terminal):
    write("a.csv", "response\nHi\n")
    with pytest.raises(api.InputError) as caught:
        call()
    assert in_python in str(caught.value) and "`mizan " not in str(caught.value)
    assert in_terminal in mizan(*command.split()).err


def test_the_version_is_the_commands(mizan):
    assert mizan("--version").out == f"mizan {api.__version__}\n"


def _arguments(function):
    return inspect.signature(function).parameters
