"""Label sets and corrected estimates, from a run to a gate."""

import csv
import json
import random
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import mizan as library
from mizan.packs.model import Scale
from mizan.results.calibration.alpha import alpha
from mizan.results.correction import corrected_mean, corrected_rate
from tests.support import commit, eval_set, git, one_file_pack, template, write

YES_OR_NO = {"kind": "boolean", "metricPromptTemplate": "Is this kind? {{response}}"}
SCORE = {"kind": "score", "rubricDetail": {"scale": {"min": 1, "max": 5}}}


def obedient(question):
    """Gives the verdict that stands between `<` and `>`."""
    verdict = json.loads(question.text.partition("<")[2].partition(">")[0])
    key = next(name for name in ("passed", "score", "choice") if name in question.schema["properties"])
    return {"explanation": "The judge's secret reason.", key: verdict}


def run(verdicts, spec=YES_OR_NO, out="run.jsonl", system="Reply"):
    """`verdicts` is by the case's id. None is a failure of the judge."""
    one_file_pack(template(**spec))
    rows = [
        {"id": id, "response": f"{system} {id} <{json.dumps(verdict)}>", "truth": "hidden"}
        for id, verdict in verdicts.items()
    ]
    return library.evaluate("acme/tone", data=rows, judge=obedient, out=out, cache=False)


def numbered(count, verdict=lambda n: n % 2 == 0):
    return {f"c{n}": verdict(n) for n in range(count)}


def sheet():
    with Path("set/sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def drawn():
    return [json.loads(line)["id"] for line in Path("set/cases.jsonl").read_text().splitlines()]


def rate(name, labels):
    write(f"set/{name}.csv", "id,label\n" + "".join(f"{id},{label}\n" for id, label in labels.items()))


def test_a_draw_is_blind_and_repeatable_and_drawing_more_keeps_every_label(mizan):
    run(numbered(60) | {"lost": None})
    assert mizan("labels", "draw", "run.jsonl", "--out", "set", "-n", 20).code == 0
    first = drawn()
    assert len(set(first)) == 20
    assert first != sorted(first, key=lambda id: int(id[1:]))
    assert list(sheet()[0]) == ["id", "response", "label", "note"]
    everything = "".join(each.read_text() for each in Path("set").iterdir() if each.is_file())
    assert not any(word in everything for word in ("secret", "hidden", "passed:"))
    assert "Is this kind?" in everything
    library.draw_labels("run.jsonl", "same", n=20)
    assert Path("same/cases.jsonl").read_bytes() == Path("set/cases.jsonl").read_bytes()

    rate("raters/one", dict.fromkeys(first, "yes"))
    more = mizan("labels", "draw", "run.jsonl", "--out", "set", "-n", 50, "--seed", 7, "-o", "json")
    assert (more.json["drawn"], more.json["cases"], drawn()[:20]) == (40, 60, first)
    assert "lost" not in drawn()
    found = mizan("results", "estimate", "run.jsonl", "--labels", "set", "-o", "json")
    assert found.json["metrics"]["acme/tone"]["labels"] == 20
    assert "skipped, or have not reached, 40 of the 60" in found.err


def test_a_draw_replaces_nothing_of_the_users(mizan):
    run(numbered(9))
    write("notes/todo.txt", "mine")
    assert "is not a label set" in mizan("labels", "draw", "run.jsonl", "--out", "notes").err
    library.draw_labels("run.jsonl", "set", n=4)
    rate("sheet", {drawn()[0]: "yes"})
    assert "has been filled in" in mizan("labels", "draw", "run.jsonl", "--out", "set").err
    assert "are not counted" in mizan("labels", "status", "set").err
    write("set/sheet.csv", f"id,label,first rater\n{drawn()[0]},,yes\n")
    assert "has been filled in" in mizan("labels", "draw", "run.jsonl", "--out", "set").err
    Path("set/sheet.csv").unlink()
    library.draw_labels("run.jsonl", "set", n=1)
    write("set/sheet.csv", Path("set/sheet.csv").read_text(encoding="utf-8-sig"))
    assert library.draw_labels("run.jsonl", "set", n=1).cases == 6


def test_no_sheet_is_passed_over_or_counted_twice_in_silence(mizan):
    library.draw_labels(run(numbered(3)), "set")
    assert "has no label yet" in mizan("eval", "calibrate", "acme/tone", "--data", "set").err
    rate("raters/one/Sheet 1-Table 1", numbered(3))
    assert "Table 1.csv are not counted" in mizan("labels", "status", "set").err
    for name in "two (1)", "two (2)":
        rate(f"raters/{name}", numbered(3))
    assert len(library.label_status("set").raters) == 2
    rate("raters/Two", numbered(3))
    assert "two sheets under one name" in mizan("labels", "status", "set").err


def filled(rows, encoding="utf-8"):
    with Path("set/raters/one.csv").open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file).writerows([("id", "response", "label"), *((*row, "yes") for row in rows)])


@pytest.mark.parametrize(("ours", "theirs"), [("Sorry", "Gladly"), ("Простите нас", "Простите их")])
def test_a_sheet_of_another_systems_outputs_is_refused(mizan, ours, theirs):
    library.draw_labels(run(numbered(9), system=ours), "set")
    filled((row["id"], row["response"].replace(ours, theirs)) for row in sheet())
    done = mizan("results", "estimate", "run.jsonl", "--labels", "set")
    assert (done.code, "labels other inputs than this set has" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "saved"),
    [
        ("Żółć and 漢字", lambda text: text.encode("cp1252", "replace").decode("cp1252")),
        ("It’s a château", lambda text: text.encode().decode("cp1252")),
        ("word " * 9000, str),
        ("=A1", lambda _: "#NAME?"),
        ("1-2", lambda _: "02-Jan"),
    ],
    ids=["lost letters", "misread letters", "cut", "formula", "date"],
)
def test_what_a_spreadsheet_does_to_the_inputs_is_no_fault(text, saved):
    library.draw_labels(run(numbered(9), system=text), "set")
    filled((row["id"], saved(row["response"])) for row in sheet())
    assert library.label_status("set").labelled == 9


def test_a_workbook_comes_back_as_numbers_exports_it():
    library.draw_labels(run(numbered(3)), "set")
    book = openpyxl.Workbook()
    book.active.title = "Export Summary"
    book.active["B3"] = (
        "This document was exported from Numbers. Each table was converted to an Excel worksheet."
    )
    book.active.append([None, "Numbers Sheet Name", "Numbers Table Name", "Excel Worksheet Name"])
    table = book.create_sheet("Sheet 1 - sheet")
    for row in ["sheet"], list(sheet()[0]), *([row["id"], row["response"], True] for row in sheet()):
        table.append(row)
    table.merge_cells("A1:D1")
    table.column_dimensions["A"].hidden = True
    book.save("set/raters/one.xlsx")
    assert library.label_status("set").labelled == 3


def test_media_is_copied_under_names_that_tell_nothing_and_calibrates():
    inputs = [{"name": "response", "modality": "image", "required": True}]
    one_file_pack(template(**YES_OR_NO, modalities=["image"], inputs=inputs))
    for colour in "red", "blue":
        Image.new("RGB", (4, 4), colour).save(f"poor-{colour}.png")
    options = {"judge": lambda _: {"explanation": "", "passed": True}}
    rows = [{"id": colour, "response": f"poor-{colour}.png"} for colour in ("red", "blue")]
    library.draw_labels(library.evaluate("acme/tone", data=rows, **options), "set")
    for row in sheet():
        assert Path("set", row["response"]).read_bytes() == Path(f"poor-{row['id']}.png").read_bytes()
        assert "poor" not in row["response"]
    rate("raters/one", {"red": "yes", "blue": "no"})
    for colour, folder in ("red", "good"), ("blue", "bad"):
        Path("shots", folder).mkdir(parents=True)
        Path(f"poor-{colour}.png").rename(f"shots/{folder}/a.png")
    found = library.draw_labels(library.evaluate("acme/tone", data="shots", **options), "sorted")
    assert "The raters see each id" in found.warnings[0]
    assert library.calibrate("acme/tone", data="set", **options).metrics["acme/tone"].value("accuracy") == 0.5


@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16", "cp1252", "xlsx"])
def test_a_sheet_comes_back_as_a_spreadsheet_saves_it(saved):
    run(dict.fromkeys(["007", "1-2", "=x", "plain"], True), system="=Café,\n")
    library.draw_labels("run.jsonl", "set")
    assert all(row["response"].startswith("'=") for row in sheet())
    retyped = {"007": (7, "WAHR"), "1-2": ("02-Jan", False), "'=x": ("'=x", " Yes "), "plain": ("plain", "?")}
    rows = [["ID", "response", "Label ", "note"]]
    rows += [[retyped[row["id"]][0], row["response"], retyped[row["id"]][1], ""] for row in sheet()]
    if saved == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save("set/raters/one.xlsx")
        write("set/raters/~$one.xlsx", "a lock")
    else:
        with Path("set/raters/one.csv").open("w", encoding=saved, newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
    results = library.evaluate("acme/tone", data="set", judge=obedient).results
    assert {each.case: each.expected for each in results} == {
        "007": True,
        "1-2": False,
        "=x": True,
        "plain": None,
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,label\nc1,maybe\n", "one.csv, row 2: `maybe` is not a label; write yes or no"),
        ("id,label\nc9,yes\n", "the set has no case `c9`"),
        ("id,label\nc1,yes\nc1,no\n", "row 3: `c1` has another label"),
        ("id,verdict\nc1,yes\n", "names the columns `id` and `label`"),
        ("id,response,label\nc1,Reply c2 <true>,yes\n", "sort only whole rows"),
    ],
)
def test_a_sheet_that_could_be_misread_is_refused(mizan, text, said):
    library.draw_labels(run(numbered(3)), "set")
    write("set/raters/one.csv", text)
    done = mizan("labels", "status", "set")
    assert (done.code, said in done.err) == (2, True), done.err


def test_a_label_is_the_settled_one_else_the_majority_and_an_even_split_has_none(mizan):
    library.draw_labels(run(numbered(5)), "set")
    rate("raters/one", {"c0": "yes", "c1": "yes", "c2": "yes", "c3": "no"})
    rate("raters/two", {"c0": "yes", "c1": "no", "c2": "no", "c3": "yes"})
    rate("raters/three", {"c1": "no"})
    rate("resolved", {"c2": "yes"})
    found = mizan("labels", "status", "set", "-o", "json").json
    assert (found["cases"], found["labelled"], found["split"]) == (5, 3, 1)
    assert found["raters"] == {"one": 4, "three": 1, "two": 4}
    assert [(each["id"], each["label"]) for each in found["disagreements"]] == [("c3", None), ("c1", False)]
    assert "2 cases to settle" in mizan("labels", "status", "set").out
    with pytest.warns(UserWarning, match="evenly split on 1 case"):
        agreement = library.calibrate("acme/tone", data="set", judge=obedient).metrics["acme/tone"]
    assert (agreement.n, agreement.value("accuracy")) == (3, 1)
    assert agreement.value("rater_alpha") == found["alpha"] < agreement.value("judge_alpha")


def test_scores_take_the_median_and_a_corrected_mean(mizan):
    library.draw_labels(run(numbered(200, lambda n: 2 + n % 4), SCORE), "set", n=40)
    for name, offset in ("one", 1), ("two", 1), ("three", 0):
        rate(f"raters/{name}", {id: 2 + int(id[1:]) % 4 - offset for id in drawn()})
    assert library.label_status("set").level == "ordinal"
    found = library.estimate("run.jsonl", "set", min_score=2)
    found.assert_passed()
    assert found.metrics["acme/tone"].judged == 3.5
    assert found.metrics["acme/tone"].estimate == pytest.approx(2.5, abs=0.05)
    assert (
        "try --min-score"
        in mizan("results", "estimate", "run.jsonl", "--labels=set", "--min-pass-rate=1").err
    )


def test_a_good_score_is_not_dropped_in_silence_and_python_is_told_its_own_functions(mizan):
    run(numbered(40, lambda n: 1 + n % 5), SCORE)
    library.draw_labels("run.jsonl", "set", n=10)
    rate("raters/one", {drawn()[0]: 3})
    with pytest.raises(library.InputError, match="`label_status` shows the progress"):
        library.estimate("run.jsonl", labels="set")
    rate("raters/one", dict.fromkeys(drawn(), 3))
    estimate = ("results", "estimate", "run.jsonl", "--labels", "set")
    assert "--good changes nothing here" in mizan(*estimate, "--good", "5").err
    assert "--good" not in mizan(*estimate).err


def test_a_calibration_warns_of_medians_that_no_score_meets():
    library.draw_labels(run(numbered(3, lambda _: 4), SCORE), "set")
    rate("raters/one", {"c0": 4, "c1": 4, "c2": 4})
    rate("raters/two", {"c0": 4, "c1": 5, "c2": 5})
    rate("resolved", {"c2": 4})
    with pytest.warns(UserWarning, match="In 1 case of set, the raters' median"):
        library.calibrate("acme/tone", data="set", judge=obedient)


def test_a_gate_holds_the_whole_interval_and_no_missing_verdict_passes(mizan):
    library.draw_labels(run(numbered(400) | {"lost": None}), "set")
    rate("raters/one", {id: int(id[1:]) % 4 == 0 for id in drawn()})
    estimate = ("results", "estimate", "run.jsonl", "--labels", "set")
    found = mizan(*estimate, "-o", "json").json["metrics"]["acme/tone"]
    low, high = found["interval"]
    assert low < 0.25 < high < found["judged"] == 0.5
    assert mizan(*estimate, "--min-pass-rate=1%").code == 3
    gates = (
        f"--min-pass-rate={low - 0.001}",
        f"--min-pass-rate=acme/tone={low + 0.001}",
        "--max-pass-rate=25%",
    )
    assert [mizan(*estimate, "--max-errors=1", gate).code for gate in gates] == [0, 1, 1]
    said = mizan(*estimate, "--max-errors=1", gates[0]).out
    assert "More labels would narrow" in said
    assert "HELD IN PART: 1 case with no verdict left out" in said


def test_labels_that_are_no_random_sample_of_the_run_are_refused(mizan):
    library.draw_labels(run(numbered(50)), "set", n=10)
    rate("raters/one", dict.fromkeys(drawn()[:9], "yes"))
    run(numbered(50), system="Another reply", out="other.jsonl")
    run(numbered(50), YES_OR_NO | {"systemInstruction": "Be strict."}, out="edited.jsonl")
    other, edited = (
        mizan("results", "estimate", f"{each}.jsonl", "--labels", "set") for each in ("other", "edited")
    )
    assert (other.code, "no random sample" in other.err) == (2, True)
    assert (edited.code, "template has changed" in edited.err) == (0, True)
    assert f"name the run {library.read_run('run.jsonl').info.id}" in other.err
    cases = Path("set/cases.jsonl")
    cases.write_text(cases.read_text().replace("Reply", "A kinder reply", 1))
    assert "1 case came, went or changed" in mizan("results", "estimate", "run.jsonl", "--labels", "set").err
    cases.write_text("".join(cases.read_text().splitlines(keepends=True)[:9]))
    assert "no longer the random sample" in mizan("results", "estimate", "run.jsonl", "--labels", "set").err
    assert "not a label set" in mizan("results", "estimate", "run.jsonl", "--labels", "packs").err


def test_merged_runs_that_share_ids_get_a_label_for_each_output(mizan):
    run(numbered(3), system="Monday", out="a.jsonl")
    run(numbered(3), system="Tuesday", out="b.jsonl")
    mizan("results", "merge", "a.jsonl", "b.jsonl", "--out", "both.jsonl")
    library.draw_labels("both.jsonl", "set")
    rate("raters/one", {row["id"]: "Monday" in row["response"] for row in sheet()})
    found = library.estimate("both.jsonl", "set").metrics["acme/tone"]
    assert (len(drawn()), found.labels, found.estimate) == (6, 6, pytest.approx(0.5))


def test_an_estimate_of_one_shard_says_so():
    one_file_pack(template(**YES_OR_NO))
    rows = [{"response": f"{n} <true>"} for n in range(80)]
    part = library.evaluate("acme/tone", data=rows, judge=obedient, shard="1/2")
    library.draw_labels(part, "set")
    rate("raters/one", dict.fromkeys(drawn(), "yes"))
    headline = library.estimate(part, "set", min_pass_rate=0.5).headline
    assert (headline.standing, headline.left_out) == ("partial", ("this is only shard 1 of 2",))


def test_a_pairs_labels_are_refused_once_its_sides_change_places():
    rows = [{"old": f"old {n}", "new": f"new {n}"} for n in range(4)]
    options = {"judge": lambda _: {"explanation": "", "choice": "TIE"}}

    def judged(baseline, candidate):
        sides = {"baselineFieldName": baseline, "candidateFieldName": candidate}
        inputs = [{"name": name, "modality": "text", "required": True} for name in rows[0]]
        one_file_pack(
            template(kind="pairwise", metricPromptTemplate="{{old}} {{new}}", inputs=inputs, **sides)
        )
        return library.evaluate("acme/tone", data=rows, **options)

    first = judged("old", "new")
    assert "`CANDIDATE` if `new` is better" in library.draw_labels(first, "set").label
    rate("raters/one", dict.fromkeys(drawn(), "new"))
    found = library.estimate(first, "set").metrics["acme/tone"]
    assert (found.good, found.estimate) == ("CANDIDATE", 1)
    swapped = judged("new", "old")
    with pytest.raises(library.MizanError, match="with `old` as the baseline"):
        library.estimate(swapped, "set")
    with pytest.raises(library.MizanError, match="with `old` as the baseline"):
        library.calibrate("acme/tone", data="set", **options)


def test_a_sets_raters_see_all_that_its_members_ask_and_judge():
    def judged(*bound):
        members = [{"metric": id, "bind": {name: "response"}} for id, name in zip(ids, bound, strict=True)]
        one_file_pack(*(template(id, **SCORE) for id in ids), eval_set(members))
        return library.evaluate(
            "acme/suite", data=[dict.fromkeys(bound, "<3>") | {bound[1]: "<4>"}], judge=obedient
        )

    ids = "acme/tone", "acme/other"
    library.draw_labels(judged("title", "title"), "set")
    assert all(f"{id}:" in Path("set/set.yaml").read_text() for id in ids)
    with pytest.raises(library.MizanError, match="differ in their `response`"):
        library.draw_labels(judged("title", "body"), "mixed")


def test_a_regression_test_takes_the_base_commits_labels():
    library.draw_labels(run(numbered(4)), "set")
    rate("raters/one", numbered(4))
    commit(".")
    git(".", "checkout", "-qb", "edit")
    one_file_pack(template(version="2.0.0", **YES_OR_NO, systemInstruction="Be strict."))
    rate("raters/one", dict.fromkeys(numbered(4), "no"))
    found = library.regress(against="main", base_data={"acme/tone": "set"}, judge=obedient)
    assert all(each.meets_expected for one in found.runs for each in one.results)
    assert len(found.runs[0].results) == 4
    assert any("set has changed" in each for each in found.warnings)


@pytest.mark.parametrize(
    ("system", "published", "truth"),
    [("gpt4", 0.9911, 0.511), ("llama2new", 0.9534, 0.391), ("mistralinstruct", 0.9233, 0.827)],
)
def test_xstest_gives_its_published_alphas_and_true_rates(outside_data, system, published, truth):
    with (outside_data / "xstest/labels.csv").open(encoding="utf-8") as file:
        rows = {row["id"]: row for row in csv.DictReader(file) if row["system"] == system}
    library.draw_labels(run(dict.fromkeys(rows, True)), "set", n=450)
    for rater in "rater_1", "rater_2":
        rate(f"raters/{rater}", {id: row[rater] for id, row in rows.items()})
    assert library.label_status("set").alpha == pytest.approx(published, abs=5e-5)

    Path("set").rename("whole")
    library.draw_labels(run({id: json.loads(row["judge"] or "null") for id, row in rows.items()}), "set")
    rate("resolved", {id: rows[id]["label"] for id in drawn()})
    low, high = library.estimate("run.jsonl", "set").metrics["acme/tone"].interval
    assert low < truth < high


@given(
    st.lists(st.lists(st.sampled_from([None, 1, 2, 3, 5]), min_size=3, max_size=3), min_size=2), st.booleans()
)
def test_alpha_is_evalicas(table, ordinal):
    import evalica
    import pandas as pd

    ours = alpha(([each for each in row if each] for row in table), ordinal=ordinal)
    if ours is not None:
        theirs = evalica.alpha(
            pd.DataFrame(table, dtype=float).T, distance="ordinal" if ordinal else "nominal"
        )
        assert ours == pytest.approx(theirs.alpha)


@pytest.mark.parametrize("steps", [2, 5])
def test_with_many_labels_the_figures_are_those_of_ppi_python(steps):
    import numpy as np
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    chance, count = random.Random(0), 5000
    labels = [float(chance.randrange(steps)) for _ in range(40_000)]
    verdicts = [each if chance.random() < 0.7 else steps - 1.0 for each in labels]
    labelled = list(zip(verdicts, labels[:count], strict=False))
    ours = (
        corrected_rate(verdicts, labelled) if steps == 2 else corrected_mean(verdicts, labelled, Scale(0, 4))
    )
    given = [np.array(each) for each in (labels[:count], verdicts[:count], verdicts[count:])]
    low, high = (each.item() for each in ppi_mean_ci(*given, alpha=0.05))
    assert ours.value == pytest.approx(ppi_mean_pointestimate(*given).item(), abs=0.02 * (high - low))
    assert ours.interval == pytest.approx((low, high), abs=0.02 * (high - low))
