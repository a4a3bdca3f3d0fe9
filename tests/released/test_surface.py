"""Commands, keys, names and addresses. Whatever needs the shared `day` is here, so that it runs once."""

import json
import pickle
import re
import shlex
import signal
import subprocess
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from threading import Event

import httpx
import pytest

import mizan
from tests.released import facts
from tests.released.scenario import DATA, common_options, edit
from tests.standin.replies import Stall
from tests.support import COMMAND, Mizan, commit, one_file_pack, template, write
from tests.ui.serving import private_environment, start_workbench

run = Mizan()


@pytest.mark.parametrize(
    ("record", "observe"),
    [("commands", facts.command_facts), ("exports", facts.export_facts), ("project", facts.project_facts)],
)
def test_what_is_declared_has_only_been_added_to(record, observe):
    found = set(observe())
    assert facts.lost(record, found) == []
    assert facts.newly_required(record, found) == []


def test_json_keeps_its_keys_and_their_types(day):
    assert facts.lost("json", facts.printed_facts(day)) == []


def test_returned_values_keep_their_attributes_and_methods(day):
    found = facts.returned_facts(day, facts.recorded("classes"))
    assert facts.lost("attributes", found) == []
    assert facts.newly_required("attributes", found) == []


def test_the_keyword_options_are_still_taken(judge):
    options = common_options() | {"data": "rows.csv", "limit": 2}
    of_a_run = options | {"shard": None, "min_score": 1, "min_pass_rate": None}
    assert mizan.preview("acme/warmth", **of_a_run).calls == 2
    assert mizan.evaluate("acme/warmth", **of_a_run).verdict == "passed"
    own = {"models": (), "repeat": 1, "min_accuracy": 0.5, "min_kappa": None}
    assert mizan.calibrate("acme/warmth", **options, **own).verdict == "passed"
    edit("packs/acme.yaml", "Warmth from", "Coldness from")
    assert mizan.regress("acme/warmth", against="HEAD", max_drop=0.05, **options).verdict == "failed"


@pytest.mark.parametrize("name", ["MizanError", "InputError", "ConfigError", "SourceError"])
def test_an_exception_is_made_from_its_message(name):
    error = getattr(mizan, name)("No.")
    assert (str(error), error.args) == ("No.", ("No.",))


def test_an_invalid_pack_error_is_made_from_a_summary_and_diagnostics():
    fault = mizan.Diagnostic("a.yaml", 1, 2, "error", "rule", "No.")
    kind = mizan.InvalidPackError
    for error in (kind("Bad", [fault]), kind(summary="Bad", diagnostics=[fault])):
        assert (error.summary, error.diagnostics) == ("Bad", (fault,))
        assert str(error) == "Bad\na.yaml:1:2: error[rule]: No."


@pytest.mark.parametrize("source", ["packs", "packs/acme.yaml", "url"])
def test_a_loaded_template_can_be_pickled_and_copied(source):
    one_file_pack(template())
    commit(".")
    templates = mizan.load(Path.cwd().as_uri() if source == "url" else source).templates
    assert [each.id for each in templates] == ["acme/tone"]
    assert pickle.loads(pickle.dumps(templates)) == deepcopy(templates) == templates


def test_a_returned_value_can_be_pickled(day):
    # The release could not pickle every `Library`.
    for name, value in day.returned:
        if not isinstance(value, mizan.Library):
            assert type(pickle.loads(pickle.dumps(value))) is type(value), name


def test_the_one_deeper_import_that_the_manual_names(day):
    # The released docs/reports.md sends users here.
    from mizan.api.reports import render_calibration, render_comparison

    returned = dict(day.returned)
    assert "acme/warmth" in render_calibration(calibration=returned["calibrate"])
    assert "acme/warmth" in render_comparison(comparison=returned["compare"])


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("--limit", 2, "--min-score", 1), 0),
        (("--limit", 2, "--min-score", 5), 1),
        (("--no-such-flag",), 2),
        (("--metric", "acme/missing"), 2),
        (("--min-score", 5), 3),
    ],
)
def test_exit_codes(judge, arguments, code):
    assert run("eval", "run", *DATA, *arguments).code == code


def test_an_interrupted_run_exits_with_130(judge):
    asked = Event()
    judge.always(lambda call: asked.set() or Stall())
    command = [COMMAND, "eval", "run", *DATA, "--judge", "openai", "--model", "other"]
    with subprocess.Popen(command) as process:
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()


@pytest.mark.parametrize(("hook", "on_a_warning"), [("mizan-validate", 0), ("mizan-lint", 1)])
def test_a_hook_checks_packs_and_passes_over_other_files(hook, on_a_warning):
    (found,) = (each for each in facts.hooks() if each["id"] == hook)
    program, *arguments = [*shlex.split(found["entry"]), *found.get("args", ())]
    other = write("compose.yaml", "services: {}\n")
    assert all(re.search(found["files"], name) for name in ("a.yaml", "a.YML", "packs/a/b.jsonl"))
    packs = (template(), template("other/tone"), template(modalites=["text"]))
    codes = [run(*arguments, other, one_file_pack(each)).code for each in packs]
    assert (program, codes) == ("mizan", [0, on_a_warning, 1])


def test_settings_keep_their_names_defaults_and_variables(monkeypatch):
    def shown(key):
        return run("config", "show", "-o", "json").json["settings"][key]

    for key, was in json.loads((facts.HERE / "record/settings.json").read_text()).items():
        assert shown(key)["value"] == was["default"]
        # From the weakest up, so that each must outrank those that are already set.
        for variable in reversed(was["variables"]):
            monkeypatch.setenv(variable, was["example"])
            assert shown(key)["variable"] == variable


@pytest.mark.skipif(not find_spec("nicegui"), reason="the `ui` extra is not installed")
def test_the_workbench_answers_at_its_addresses(judge, tmp_path):
    saved = mizan.evaluate("acme/thanks", {"response": "thanks"}, save=True).info.id
    environment = private_environment(tmp_path / "home") | judge.environment | {"MIZAN_JUDGE": "vertex"}
    with start_workbench(Path.cwd(), environment, ("--no-open", "-o", "json")) as server:
        printed = server.url
        while not printed.rstrip().endswith("}"):
            printed += next(server.process.stdout)
        server.url = json.loads(printed)["url"]
        with httpx.Client(base_url=server.origin, trust_env=False, timeout=60) as client:
            assert client.get(server.url).status_code == 303
            for line in facts.recorded("workbench"):
                address, _, words = line.replace("RUN", saved).partition(" shows ")
                page = client.get(address, follow_redirects=True)
                assert (address, page.status_code, words in page.text) == (address, 200, True)
            assert client.get("/no-such-page").status_code == 404
