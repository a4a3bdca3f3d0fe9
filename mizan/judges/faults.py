"""A service's failure as a `VerdictError`: its kind, the service's own words, and what to do."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mizan.errors import ErrorKind, VerdictError
from mizan.judges.base import Route
from mizan.messages import either, for_terminal, option, setting
from mizan.text import late_pattern, shortened

_SECRET = late_pattern(r"AIza[\w-]{20,}|ya29\.[\w.-]+|(?<=Bearer )[\w.~+/-]{20,}")
# As OpenSSL and gRPC word it, and then macOS and Windows.
_UNTRUSTED = late_pattern(r"certificate.verify.failed|certificate (which )?is not trusted", re.IGNORECASE)
_KINDS: dict[int, ErrorKind] = {
    401: "auth",
    403: "auth",
    404: "not-found",
    408: "timeout",
    409: "unavailable",
    429: "rate-limited",
    499: "unavailable",
    501: "not-found",
    504: "timeout",
}
ANOTHER_MODEL = "try another " + option("model")
ANOTHER_JUDGE = "try another " + option("judge")
RUN_AGAIN = either("run it again", ANOTHER_MODEL)
ADVICE: dict[ErrorKind, str] = {
    "unavailable": "Try again later; if it lasts, check your network and proxy.",
    "timeout": "Allow longer with " + setting("timeout", "SECONDS"),
    "bad-request": "Check the template and its inputs" + for_terminal("; a dry run shows the prompt") + ".",
}


class ErrorResponse(NamedTuple):
    """What a service answered instead of a verdict."""

    code: int
    """The HTTP status, or the one that matches a gRPC code."""
    status: str
    message: str
    reason: str = ""
    retry_after: float | None = None
    details: tuple[Mapping[str, Any], ...] = ()

    @classmethod
    def read(
        cls, code: int, status: str, message: str, details: Any, headers: Mapping[str, str] | None = None
    ) -> ErrorResponse:
        """`details` is the list in a `google.rpc.Status`, as JSON, if the service sent one."""
        entries = [each for each in details if isinstance(each, dict)] if isinstance(details, list) else []
        fields = {name: str(value) for each in entries for name, value in each.items()}
        sent = headers or {}
        # The header in milliseconds is the exact form of the other, which is rounded.
        in_header = _seconds(sent.get("retry-after-ms", "")) / 1000 or _seconds(sent.get("retry-after", ""))
        hint = max(_seconds(fields.get("retryDelay", "")), in_header)
        return cls(code, status, message, fields.get("reason", ""), hint or None, tuple(entries))

    @property
    def kind(self) -> ErrorKind:
        """As far as the status tells."""
        return _KINDS.get(self.code, "unavailable" if self.code >= 500 else "bad-request")

    def error(self, route: Route, kind: ErrorKind, advice: str, secrets: Iterable[str]) -> VerdictError:
        said = quotable(self.message, secrets) or "no reason was given"
        status = quotable(self.status, secrets) or self.code
        cause = f"{route.service} failed with {status}: {said}"
        return VerdictError(kind, cause, advice, retry_after=self.retry_after)


def unreachable(
    route: Route, cause: str, secrets: Iterable[str] = (), advice: str = ADVICE["unavailable"]
) -> VerdictError:
    message = f"no answer came from {host_of(route.endpoint)}: {quotable(cause, secrets)}"
    return untrusted(host_of(route.endpoint), cause) or VerdictError("unavailable", message, advice)


def untrusted(host: str, cause: str, variables: str = "$SSL_CERT_FILE") -> VerdictError | None:
    """The error for a connection that failed on its certificate, which no retry mends."""
    if not (found := _UNTRUSTED.search(cause)):
        return None
    said = quotable(re.sub(r"\(_ssl\.c.*", "", cause[found.start() :].rpartition("] ")[2]))
    remedy = (
        "If your organisation has its own certificate authority, add that to the system's trust store, "
        f"or name its PEM file in {variables}."
    )
    return VerdictError("auth", f"the certificate of {host} is not trusted: {said}", remedy)


def timed_out(route: Route, seconds: float) -> VerdictError:
    return VerdictError("timeout", f"{route.service} gave no answer in {seconds:g} s", ADVICE["timeout"])


def quotable(text: str, secrets: Iterable[str] = ()) -> str:
    """A service's words as one line with no secret in it; some echo the key that they refuse."""
    for secret in secrets:
        text = (
            re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", "********", text)
            if secret
            else text
        )
    return shortened(_SECRET.sub("********", text), 600).rstrip(".")


def host_of(url: str) -> str:
    return urlsplit(url).netloc


def _seconds(hint: str) -> float:
    """A delay written as `45.8s`, as `120` or as an HTTP date; 0 for anything else."""
    from email.utils import mktime_tz, parsedate_tz

    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?s?", hint):
        return float(hint.removesuffix("s"))
    date = parsedate_tz(hint)
    return max(0, mktime_tz(date) - time.time()) if date and date[0] < 10_000 else 0
