"""Noticing that a server cut a prompt to fit its context, and answered as if it had read it all.

The reply's count of tokens is the only sign, and no estimate holds for every tokenizer and script. So a
count that looks wrong is only a reason to ask again with more text: a cut prompt's count doesn't grow.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mizan.errors import VerdictError
from mizan.judges.faults import ANOTHER_MODEL
from mizan.judges.openai.replies import prompt_tokens
from mizan.kinds.requests import Question, any_media
from mizan.messages import either, for_terminal

# A count below any real context is a placeholder, or the few tokens that were not cached.
_SMALLEST_CONTEXT = 128
_PADDING_WORDS = 48
_BYTES_IN_A_LONG_TOKEN = 10
_ADVICE = either(
    "give the server a longer context"
    + for_terminal(" (on Ollama, with OLLAMA_CONTEXT_LENGTH)")
    + ", shorten the case",
    ANOTHER_MODEL,
)


class OverflowCheck:
    """For one model, from any thread. Threads that race only repeat a call."""

    def __init__(self) -> None:
        self._limits: set[int] = set()
        self._leaves_out_cached = False

    def check(self, question: Question, reply: Any, send: Callable[[Question], Any]) -> None:
        """Raises where the prompt was cut. `send` gives None where the server refuses."""
        count = prompt_tokens(reply)
        for times in (1, 2):
            if not self._is_suspect(count, question):
                return
            longer = prompt_tokens(send(_padded(question, times)))
            if abs(longer - count) < _PADDING_WORDS // 3:
                self._limits.add(count)
                cause = f"the prompt is over the server's context length: it read only {count:,} tokens of it"
                raise VerdictError("truncated", cause, _ADVICE)
            if longer < count + 4 * _PADDING_WORDS:
                return
            # More than the padding was added, so only the new count is of the whole prompt.
            self._leaves_out_cached, count = True, longer

    def _is_suspect(self, count: int, question: Question) -> bool:
        if count < _SMALLEST_CONTEXT:
            return False
        words = f"{question.system} {question.text}".split()
        size = len("".join(words).encode(errors="replace"))
        if count > size + len(words) and not any_media(question.parts):
            return False
        # A context, or the half of it that Ollama may keep, is a round number give or take a few tokens.
        is_round = any((count + 1) % unit <= 4 for unit in (256 if count < 512 else 512, 1000))
        is_low = count < max(len(words), size // _BYTES_IN_A_LONG_TOKEN)
        return is_round or count in self._limits or (is_low and not self._leaves_out_cached)


def _padded(question: Question, times: int) -> Question:
    """New text at the very start, so that none of the prompt is cached."""
    padding = " ".join(random.choices("123456789", k=times * _PADDING_WORDS)) + "\n"
    if question.system:
        return replace(question, system=padding + question.system)
    return replace(question, parts=(padding, *question.parts))
