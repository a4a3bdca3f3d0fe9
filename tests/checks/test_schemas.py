import json
import subprocess
import sys

import pytest

from mizan.kinds import KINDS, kind_named
from mizan.kinds.heuristic import CHECKS
from mizan.packs.model import MODALITIES
from tests.support import ROOT, cases, eval_set, manifest, template, write

SCHEMAS = ROOT / "pack-schema"
CASE = "fields: {response: Hello}\ntier: core\nexpected: {scoreRange: [1, 5]}"


def refused_by_check_jsonschema(*arguments):
    command = [sys.executable, "-m", "check_jsonschema", "-o", "json", *map(str, arguments)]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    assert not report.get("parse_errors")
    return {each["filename"] for each in report["errors"]}


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("metric-template", [template()], [template(modalites=[]), template(version=1.0), template("Tone")]),
        ("pack", [manifest()], [manifest("Acme"), template()]),
        ("eval-set", [eval_set(["acme/tone"], aggregation={"note": 1})], [eval_set([]), eval_set(["tone"])]),
        ("cases", [cases({"fields": {}}), CASE], [cases({"fields": []}), CASE.replace("1, ", "")]),
    ],
)
def test_each_schema_works_by_itself_in_check_jsonschema(name, good, bad):
    schema = write(f"{name}.json", (SCHEMAS / f"{name}.json").read_bytes())
    files = [str(write(f"{number}.yaml", text)) for number, text in enumerate(good + bad)]
    assert refused_by_check_jsonschema("--schemafile", schema, *files) == set(files[len(good) :])


def test_public_templates_pass_check_jsonschema(corpus):
    files = corpus.glob("**/templates/*.yaml")
    assert not refused_by_check_jsonschema("--schemafile", SCHEMAS / "metric-template.json", *files)


@pytest.mark.parametrize("path", sorted(SCHEMAS.glob("*.json")), ids=lambda path: path.name)
def test_every_key_has_a_description_for_editors(path):
    mappings = []
    json.loads(path.read_bytes(), object_hook=lambda each: mappings.append(each) or each)
    keys = [item for each in mappings for item in each.get("properties", {}).items()]
    assert keys
    assert [key for key, schema in keys if "description" not in schema] == []


def test_the_schema_lists_what_the_code_can_run():
    spec = json.loads((SCHEMAS / "metric-template.json").read_bytes())["properties"]["spec"]["properties"]
    assert set(spec["kind"]["enum"]) == {each for name, aliases in KINDS.items() for each in (name, *aliases)}
    assert set(spec["heuristic"]["properties"]["type"]["enum"]) == set(CHECKS)
    assert set(spec["modalities"]["items"]["enum"]) == set(MODALITIES)
    metrics = {*kind_named("computation").roles, *kind_named("prebuilt").roles}
    assert set(spec["native"]["properties"]["metric"]["enum"]) == metrics
