import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from mizan import Media, Observer, Question
from mizan.evaluation import cache
from tests.datasets import by_row, column, dataset, row_of
from tests.media import media_file, media_template
from tests.standin import replies
from tests.support import COMMAND, write
from tests.templates import boul, rubric, run_one, scored

JSON = ("-o", "json")


def entries():
    return list(Path(os.environ["XDG_CACHE_HOME"], "mizan/verdicts").rglob("*.json"))


def test_the_same_run_again_makes_no_call_and_gives_the_same_verdicts(mizan, standin):
    standin.always(by_row)
    first, again = (mizan(*dataset(6), *JSON) for _ in range(2))
    assert (len(standin.calls), column(first, "cached"), column(again, "cached")) == (
        6,
        [False] * 6,
        [True] * 6,
    )
    assert column(again, "score") == column(first, "score") == [2, 3, 4, 5, 1, 2]
    assert again.json["summary"]["metrics"]["acme/warmth"]["tokens"] == {}
    planned = mizan(*dataset(10), "--dry-run", *JSON).json
    assert (planned["calls"], planned["cached"]) == (4, 6)
    assert "would take 4 calls; 6 more are already cached" in mizan(*dataset(10), "--dry-run").out


@pytest.mark.parametrize(
    ("text", "flags", "hit"),
    [
        (
            rubric().replace("  version: 1.0.0", "  version: 1.0.1\n  description: New") + "# A comment\n",
            [],
            True,
        ),
        (rubric().replace("It is kind", "It is warm"), [], False),
        (rubric(), ["--model", "gemini-3.5-pro"], False),
        (rubric(), ["--judge", "gemini"], False),
        (rubric(), ["--sampling-count", "2"], False),
        (rubric(), ["--rubric-detail"], False),
        (rubric(), ["--no-cache"], False),
    ],
)
def test_the_key_is_all_that_decides_a_verdict_and_no_more(mizan, standin, text, flags, hit):
    run_one(mizan, rubric())
    assert run_one(mizan, text, *flags).result["cached"] is hit


def test_a_key_does_not_depend_on_what_the_process_ran_before(mizan, standin):
    fractional, whole = (scored(rubricDetail={"scale": {"min": 1, "max": top}}) for top in (17.0, 17))
    run_one(mizan, fractional)
    run_one(mizan, whole, response="Another")
    assert run_one(mizan.process, whole, response="Another").result["cached"]


@pytest.mark.parametrize("sample", [None, 0, 3])
def test_a_question_is_encoded_for_its_key_as_any_request_is(sample):
    parts = ('Is "é" \\ 🙂\n', Media("image", "image/png", sha256="ab"), "fine?")
    encoder = cache.VerdictCache(Observer(), enabled=True)
    for schema in ({"type": "number", "maximum": 5.0}, {"type": "boolean"}):
        question = Question(parts, "Be brief.", schema, sample)
        assert encoder._encoded(question) == cache._as_json(question)


@pytest.mark.parametrize("explanation", ["Long. " * 20_000, "Cut \ud83d"], ids=["long", "half a character"])
def test_a_reply_is_cached_whole(mizan, standin, explanation):
    standin.always(replies.Text(json.dumps({"score": 4, "explanation": explanation}, ensure_ascii=False)))
    first, again = (run_one(mizan, scored()).result for _ in range(2))
    assert (again["cached"], again["explanation"]) == (True, first["explanation"])


def test_another_endpoint_misses(mizan, standin, monkeypatch):
    run_one(mizan, scored())
    monkeypatch.setenv(
        "MIZAN_GENAI_ENDPOINT", os.environ["MIZAN_GENAI_ENDPOINT"].replace("127.0.0.1", "localhost")
    )
    assert run_one(mizan, scored(), "--dry-run").json["calls"] == 1


def test_media_counts_by_its_content(mizan, standin):
    text = media_template("boul", photo="image")
    names = [("a.png", 0), ("b.png", 0), ("a.png", 1)]
    cached = [run_one(mizan, text, photo=media_file("image", *each)).result["cached"] for each in names]
    assert cached == [False, True, False]


@pytest.mark.parametrize("bad", [replies.prose(), 97, replies.Blocked()])
def test_an_error_is_never_cached_and_its_good_samples_are(mizan, standin, bad):
    standin.reply(4, bad, 4)
    assert run_one(mizan, scored(), "--sampling-count", 3).code == 3
    assert (run_one(mizan, scored(), "--sampling-count", 3).code, len(standin.calls)) == (0, 4)


def test_samples_with_no_majority_are_asked_again(mizan, standin):
    standin.reply(replies.verdict(passed=True), replies.verdict(passed=False))
    assert [run_one(mizan, boul(), "--sampling-count", 2).code for _ in range(2)] == [3, 0]


def test_a_sample_that_is_slow_to_be_written_does_not_outlast_its_split(mizan, standin, monkeypatch):
    write_entry, delays = cache.VerdictCache._write, [0, 0.3]

    def slow_at_first(*arguments):
        time.sleep(delays.pop())
        write_entry(*arguments)

    monkeypatch.setattr(cache.VerdictCache, "_write", slow_at_first)
    standin.reply(replies.verdict(passed=True), replies.verdict(passed=False))
    assert (run_one(mizan, boul(), "--sampling-count", 2).code, delays, entries()) == (3, [], [])


def test_rows_that_are_the_same_share_one_call(mizan, standin):
    outcome = mizan(*dataset(1)[:-1], write("same.csv", "response\n" + "Hello\n" * 5), *JSON)
    assert (len(standin.calls), column(outcome, "status")) == (1, ["ok"] * 5)


def test_a_damaged_entry_is_a_miss(mizan, standin):
    mizan(*dataset(3))
    for entry, damage in zip(entries(), ["", '{"text": "{\\"score\\": 4', "[]"], strict=True):
        entry.write_text(damage)
    assert (mizan(*dataset(3)).code, len(standin.calls)) == (0, 6)


ODD = {
    "tokens": ['{"total": "2"}', '{"total": -1}', '{"total": NaN}', '{"total": true}', '[["total", 2]]'],
    "seconds": ["NaN", "1e999", "1e308", "-1", '"2"', "null", "1" + "0" * 400],
    "score": ['"4"', "NaN", "[]"],
    "choice": ["{}"],
    "raw": ['"text"', "[1]", "[" * 100_000],
    "served_model": ["4"],
    "adaptations": ['"text"', "[1]"],
    "media_changes": ["[]", '{"ab": 1}'],
    "chances": ["{}", "[1]", "[[2]]"],
    "text": ["4", '"no verdict"'],
}


def test_an_entry_with_an_odd_value_is_a_miss(mizan, standin):
    odd = [f'"{key}": {each}' for key, values in ODD.items() for each in values]
    mizan(*dataset(len(odd)))
    for entry, each in zip(entries(), odd, strict=True):
        entry.write_text(entry.read_text().removesuffix("}") + f", {each}}}")
    assert (mizan(*dataset(len(odd)), *JSON).code, len(standin.calls)) == (0, 2 * len(odd))


def test_an_entry_with_bytes_that_are_no_text_is_a_miss(mizan, standin):
    run_one(mizan, scored(), "--sampling-count=1")
    (entry,) = entries()
    entry.write_bytes(entry.read_bytes().removesuffix(b"}") + b', "served_model": "\xed\xa0\xbd"}')
    assert run_one(mizan, scored(), "--sampling-count=1").result["cached"] is False


def test_an_unsound_entry_beside_a_missing_one_is_a_miss_too(mizan, standin):
    run_one(mizan, scored(), "--sampling-count=2")
    first, second = entries()
    first.unlink()
    second.write_text(second.read_text().removesuffix("}") + ', "text": "no verdict"}')
    assert (run_one(mizan, scored(), "--sampling-count=2").code, len(standin.calls)) == (0, 4)


def test_a_cache_that_cant_be_written_costs_no_verdict(mizan, standin):
    write(Path(os.environ["XDG_CACHE_HOME"], "mizan/verdicts"), "in the way")
    outcome = mizan(*dataset(3))
    assert (outcome.code, outcome.err.count("not being cached")) == (0, 1)


def test_the_cache_can_be_bypassed_counted_and_cleared(mizan, standin):
    mizan(*dataset(3), "--no-cache")
    assert entries() == []
    mizan(*dataset(3))
    assert mizan("cache", "info", *JSON).json["verdicts"]["entries"] == 3
    assert ("Removed 3 entries" in mizan("cache", "clear").err, entries()) == (True, [])
    assert len(mizan("results", "list", *JSON).json["runs"]) == 2


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_repeats_only_the_calls_in_flight(mizan, standin, stop, code):
    stuck = threading.Semaphore(0)
    standin.always(lambda call: by_row(call) if row_of(call) <= 10 else stuck.release() or replies.Stall())
    arguments = (*dataset(20), "--judge", "gemini", "--concurrency", "2", "--out", "run.jsonl")
    running = subprocess.Popen([COMMAND, *arguments], stderr=subprocess.PIPE, text=True)
    assert stuck.acquire(timeout=60) and stuck.acquire(timeout=60)
    running.send_signal(stop)
    said = running.communicate(timeout=30)[1]
    assert ("Traceback" in said, running.returncode) == (False, code)
    assert ("the same run will carry on" in said) == (stop == signal.SIGINT)
    assert mizan("results", "show", "run.jsonl", *JSON).json["summary"]["verdict"] == "incomplete"
    standin.calls.clear()
    standin.always(by_row)
    assert mizan(*arguments).code == 0
    assert sorted(map(row_of, standin.calls)) == list(range(11, 21))
