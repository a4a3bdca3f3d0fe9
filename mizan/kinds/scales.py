"""The scale that a prompt states in words, which is how most templates give theirs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mizan.packs.model import Scale
from mizan.text import late_pattern


def _pattern(text: str) -> re.Pattern[str]:
    return late_pattern(text, re.IGNORECASE | re.MULTILINE)


_NUMBER = r"\d{1,3}(?:\.\d+)?"
_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMERAL = "|".join(_NUMERALS)
# The next two are tried at every place in a prompt, so each starts with a quick look at the first character.
_SPELT = _pattern(
    rf"\b(?=[zotfsen])(?:({_NUMERAL})( (?:to|and|through) ))?({_NUMERAL})\b"
    r"(?(1)|(?=[- ]point (?:\w+ )?scale))"
)
_GLOSS = r"(?:%|\s*\([^()\n]{1,80}\)| stars?)?"
_RANGE = _pattern(
    r"(?<![\w.$-])(?=[-\dbirs])"
    r"(?:(?P<between>between\s+)|(?P<interval>(?:in|range|interval|scale)(?: of)? \[))?"
    rf"(?P<low>-?{_NUMBER}){_GLOSS}"
    r"(?:\s*(?:-to-|[-‐‑–—~]|\.{2,3}|…)\s*|\s+(?:(?:up |down )?to|through)\s+"
    r"|(?(between)\s+and\s+|(?(interval),\s*|(?!))))"
    rf"(?P<high>\+?{_NUMBER})(?!\w|[.,:/-]\d)"
)
_CHOICES = _pattern(
    r"(?<![\w.$-])(?P<low>-?\d)(?:, ?\d){0,9}"
    r"(?:,? or |(?<=\d, \d), )(?P<high>\d{1,2})(?!\w|[.,-] ?\d)"
)
_UNIT = r"(?:sentence|word|line|paragraph|page|minute|year|day)"
_SCALE_AFTER = _pattern(rf"[\])%]?\s*(?:(?!{_UNIT})[\w-]+\s+)?(?:scale|score|rating)\b")
_SCALE_BEFORE = _pattern(r"\bscale (?:of |from )?\Z")
_SCORING = r"scales?|scor(?:e|es|ed|ing)|rat(?:e|ed|ing|ings)|graded?|grading|likert"
_SCORING_WORD = _pattern(rf"\b(?:{_SCORING})\b")
# A number that the judge is asked for, where no word says that it is a score.
_ASKED = _pattern(
    r"(?:\b(?:number|integer|int|float|decimal|digit|value|percentage|mark|rank)\b[^\d.\n]{0,25}"
    r"|(?:^|\byour )\W*(?:answer|reply|respond|output|return|give|award|assign)"
    r"(?: (?:it|with|only|just|must|be))*\W*"
    r"|^\W*(?:evaluate|assess|judge|how)\b[^\d\n]*(?:\bfrom |\()|^\W*from )\Z"
)
_OF_THE_JUDGED = _pattern(
    r"\b(?:user|asked|asks|pick(?:ed|s)?|guess|contains?|mentions?|check|verify|gives|returns|"
    r"confidence|number of|the (?:response|answer|model|output|function|code) (?:should|must|is))\b"
)
_LABEL = _pattern(r"[^\W\d][*_`\"'? ]*(?:[(\[]\s*(?:from )?|:[*_ ]*[<(\[]?)\Z")
_AFTER_LABEL = _pattern(
    r"%?(?: (?:points|pts|stars))?(?:[)\]>][*_ ]*(?:[:,}=–—-]|$|\{\{)"
    r"|[ .]*(?:$|\{\{|\})|,\s*\"|[,;] ?(?:where )?\d)"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")
# What may follow a scale. Any other word is likely a unit, as in "explain in 1-2 sentences".
_NO_UNIT = _pattern(
    r"[ \t]*(?:$|[^\w\s%-]|-\s|(?:where|with|for|based|on|in|and|as|by|using|how|the|this|whether|according|"
    r"against|inclusive|stars|to|that|of(?! the\b)|only|\w+ing (?:how|the|whether|its|your)|"
    r"depending|\d (?:being|is|=))\b)"
)
_POINTS = _pattern(r"(?<=100)%| points\b(?! (?:of|that|to improve))")
_COUNTED = _pattern(
    rf"\b(?:age[ds]?|kids|children|grades|(?:{_UNIT}|step|item|question|part|section|chapter|week|month|turn|"
    r"example|option|rule|row|verse|date|hour|version|bullet|reason)s?|(?:in|for|of) grade|length|count|"
    r"list|name|cite|write|"
    r"quantity|price|jan(?:uary)?|feb(?:ruary)?|march|april|(?:in|of|for) may|june|july|"
    r"aug(?:ust)?|sept(?:ember)?|oct(?:ober)?|"
    r"nov(?:ember)?|dec(?:ember)?)(?: range| group)?[*:(\[ ]+(?:from )?\Z"
)
# "Rate each answer to the question from 1 to 5" counts nothing.
_ONE_THING = _pattern(r"\b(?:the|this|each|every|its|following)(?: \w+)? \w+(?<!s)[*:(\[ ]+(?:from )?\Z")
_MEANING = r"\**\s*(?:[:=(]|[-–—]\s|(?:is|means|if|for|being|indicates|represents|otherwise)\b)"
_HAS_MEANING = _pattern(_MEANING)
_BAND = _pattern(rf"(?<![\w.-])(-?{_NUMBER})(?:\s*(?:-|–|—|to|and)\s*({_NUMBER}))?{_MEANING}")
_BEFORE_LEVEL = _pattern(
    rf"(?:^|[,;:.(]|\b(?:(?P<named>{_SCORING})(?: of)?|where|and|or|to|from|"
    r"give|return|output|answer|with|use|assign))"
    r"(?: an?| it)?[-*•\[ \t]*\Z"
)
_LIST = _pattern(
    r"\b(?:steps|questions|rules|instructions|checks|aspects|dimensions|things|consider|(?:on|"
    r"for|by)(?=:)|points|examples)\b"
)
_SCORE_OUT_OF = r"\b(?:scor(?:e|ing)|rat(?:e|ing)|grade|marks?)\b"
_OTHER_SCORE = _pattern(
    rf"{_SCORE_OUT_OF}[^.!?\n]{{0,80}}\bout of ({_NUMBER})\b"
    rf"|(?:\b(?:or|give|return|score|use|output|answer) |\()(-?{_NUMBER}) (?:if|when)\b"
)
# These name only the top of a scale, unlike "3 out of 4 facts".
_TOP = _pattern(
    rf"{_SCORE_OUT_OF}[^.!?\n\d]{{0,60}}(?:\bout of |\b[xn]/)(?P<most>\d{{1,3}})(?![.,]\d)(?: points)?"
    r"|\ban? (?P<points>\d{1,3})[- ](?:point|star) (?:\w+ )?scale\b"
)
_SUM = _pattern(
    r"\b(?:(?:the|their) sum\b|sum (?:of|up) (?:the|all|these)[\w ]{0,20}(?:scores|points|ratings)|sum them|"
    r"add (?:them|these|up|the (?:\w+ )?(?:scores|points|ratings))\b|the total(?! \w)|total (?:score|points))"
)
_SEVERAL = _pattern(r"\b(?:each|every|both)\b")


class _Range(NamedTuple):
    scale: Scale
    sentence: str
    """The words of its sentence that come before it."""
    asked: bool
    """Whether the judge is asked for it in so many words. Otherwise it only follows a label."""


@lru_cache(maxsize=256)
def stated_scale(*texts: str) -> Scale | None:
    """The one scale that the texts state. The judge is held to it, so in any doubt there is none."""
    text, ranges = _read("\n\n".join(texts))
    if (len(ranges) > 1 or any(_SEVERAL.search(each.sentence) for each in ranges)) and _SUM.search(text):
        # A sum lies beyond the scale of its parts.
        return _widest([each.scale for each in ranges if _SUM.search(each.sentence)], text)
    if asked := [each.scale for each in ranges if each.asked]:
        return _widest(asked, text)
    shown = [*(each.scale for each in ranges), *_levels(text)]
    # Beside "0 = poor, 4 = superb", "a 5-point scale" adds nothing.
    known_tops = {top for each in shown for top in (each.max, each.max - each.min + 1)}
    return _widest(shown + [each for each in _tops(text) if each.max not in known_tops], text)


def stated_range(text: str) -> Scale | None:
    """The stated scale, where the text names its two ends as a range."""
    scale = stated_scale(text)
    return scale if any(each.scale == scale for each in _read(text)[1]) else None


@lru_cache(maxsize=8)
def _read(text: str) -> tuple[str, tuple[_Range, ...]]:
    """The text with its numbers in digits, and the ranges in it."""
    text = _in_digits(text)
    return text, tuple(_ranges(text))


def _in_digits(text: str) -> str:
    def digits(found: re.Match[str]) -> str:
        words = (each.casefold() for each in found.groups(""))
        return "".join(str(_NUMERALS.index(each)) if each in _NUMERALS else each for each in words)

    return _SPELT.sub(digits, text.replace("−", "-"))


def _widest(scales: list[Scale], text: str) -> Scale | None:
    """Bands such as "0-2 is poor" lie inside the scale that they explain."""
    if not scales:
        return None
    widest = max(scales, key=lambda scale: scale.max - scale.min)
    scores = [end for scale in scales for end in (scale.min, scale.max)]
    scores += [float(top or other) for top, other in _OTHER_SCORE.findall(text)]
    return widest if all(widest.min <= score <= widest.max for score in scores) else None


def _sentence_before(text: str, place: int) -> str:
    return _SENTENCE_END.split(text[max(0, place - 200) : place])[-1]


def _starts_a_scale(low: float, high: float) -> bool:
    return low < high and low in (0, 1, -high)


def _ranges(text: str) -> Iterator[_Range]:
    for found in (*_RANGE.finditer(text), *_CHOICES.finditer(text)):
        first, last = float(found["low"]), float(found["high"])
        low, high, end = min(first, last), max(first, last), found.end()
        sentence = _sentence_before(text, found.start("low"))
        named = low < high and _SCALE_BEFORE.search(sentence)
        # Only the word "scale", or a meaning at each end, tells "5 to 1" from the result of a match.
        if not named and not (_starts_a_scale(low, high) and (first < last or "(" in found[0])):
            continue
        if found.re.pattern == _CHOICES.pattern and (
            found[0].count(",") + 2 < high - low + 1 or _HAS_MEANING.match(text, end)
        ):
            continue
        if _SCALE_AFTER.match(text, end):
            yield _Range(Scale(low, high), sentence, True)
        elif not _counts(sentence) and not _is_lowest_band(high, text[end : end + 600]):
            if _is_asked_for(sentence) and (named or _NO_UNIT.match(text, end) or _POINTS.match(text, end)):
                yield _Range(Scale(low, high), sentence, True)
            elif _is_labelled(text, found.start("low"), end) and "confiden" not in sentence[-30:].lower():
                yield _Range(Scale(low, high), sentence, False)


def _counts(sentence: str) -> bool:
    sentence = sentence.removesuffix("between ")
    return bool(_COUNTED.search(sentence)) and not _ONE_THING.search(sentence)


def _is_asked_for(sentence: str) -> bool:
    asked = _ASKED.search(sentence.removesuffix("between ")) and not _OF_THE_JUDGED.search(sentence)
    return bool(asked or _SCORING_WORD.search(sentence))


def _is_labelled(text: str, start: int, end: int) -> bool:
    """As in "Clarity (1-3):", in any language."""
    return bool(_LABEL.search(text, max(0, start - 20), start) and _AFTER_LABEL.match(text, end))


def _is_lowest_band(high: float, after: str) -> bool:
    """As "1-3" is in "1-3: poor; 4-7: fair": it is given a meaning, and so are the scores just above it."""
    bands = ((float(start), float(end or start)) for start, end in _BAND.findall(after))
    return bool(_HAS_MEANING.match(after)) and any(
        high <= start <= high + 1 and end > high for start, end in bands
    )


def _levels(text: str) -> Iterator[Scale]:
    """From scores that are each given a meaning, as in "1 = poor, 5 = superb"."""
    levels = [
        (found, before)
        for found in _BAND.finditer(text)
        if (before := _BEFORE_LEVEL.search(_sentence_before(text, found.start())))
    ]
    scores = [float(each) for found, _ in levels for each in found.groups() if each]
    if len(levels) < 2 or not _starts_a_scale(low := min(scores), high := max(scores)) or _SUM.search(text):
        return
    whole = len(set(scores)) == high - low + 1 > 2
    first, before = levels[0]
    lead = " ".join(
        _SENTENCE_END.split(text[max(0, first.start() - 200) : first.start()].rstrip(" \n-*•"))[-1:]
    )
    # A list of steps also counts up from 1, with a colon or a dash after each number.
    numbered = scores[0] == 1 and whole and first[0].rstrip()[-1] in ":-–—(" and not before["named"]
    if numbered and (
        _LIST.search(lead) or not _SCORING_WORD.search(lead) or ("criteria" in lead and high < 5)
    ):
        return
    if whole or high in (1, 5, 7, 10, 100):
        yield Scale(low, high)


def _tops(text: str) -> Iterator[Scale]:
    for found in _TOP.finditer(text):
        top = float(found["most"] or found["points"])
        if top > 1 and (found["points"] or _NO_UNIT.match(text, found.end())):
            # "Out of 10" doesn't rule 0 out, and long scales often start there.
            yield Scale(1.0 if found["points"] and top < 10 else 0.0, top)
