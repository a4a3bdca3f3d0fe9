"""The free checks of the `openai` judge, from the server's list of its models."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from fnmatch import fnmatchcase

from mizan.config import Config
from mizan.errors import ConfigError, VerdictError
from mizan.judges.base import Judge, Route
from mizan.judges.checkup import PATIENCE, QUESTION, Check, failed
from mizan.judges.faults import quotable
from mizan.judges.openai.server import Server
from mizan.messages import advised, for_terminal, option, setting
from mizan.text import suggest


def check_openai(judge: Judge, config: Config, model: str) -> Iterator[Check]:
    server, route = Server.configured(config), judge.route(QUESTION, model)
    try:
        judge.connect(route)
        served = _served(server, route, min(PATIENCE, config.number("timeout")))
    except ConfigError as error:
        yield failed("server", error)
        return
    except VerdictError as error:
        if error.kind == "auth":
            yield failed("credentials", error)
        elif error.kind in ("not-found", "unreadable"):
            yield _no_list(server)
        else:
            yield failed("server", error)
        return
    yield Check("server", "ok", f"{server.url} answers")
    if server.exposes_login:
        yield Check(
            "credentials", "warning", "they go to the server as plain text", "use an https:// address"
        )
    elif server.headers:
        yield Check(
            "credentials", "ok", "they are set; on some servers only " + option("live") + " checks them"
        )
    else:
        yield Check("credentials", "skipped", "no key is set, and listing the models took none")
    if server.is_azure:
        yield Check(
            "model", "skipped", "Azure lists no deployments, so only " + option("live") + " checks it"
        )
    else:
        yield _model(route.model, served, named=route.model != judge.default_model)


def _served(server: Server, route: Route, seconds: float) -> list[str]:
    from mizan.judges.openai.client import ChatClient

    with closing(ChatClient(server, seconds)) as client:
        body = client.call(route._replace(service="The list of models"), "models")
    try:
        return [quotable(each["id"], server.secrets) for each in body["data"] or ()]
    except (LookupError, TypeError):
        raise VerdictError("unreadable", "the reply is no list of models", server.address_advice) from None


def _no_list(server: Server) -> Check:
    """Some gateways have none, so it is a failure only where the address looks wrong too."""
    detail = f"{server.url} has no list of models"
    if "/openai/deployments/" in server.url:
        return Check("server", "skipped", detail + ", so only " + option("live") + " checks it")
    if server.has_path:
        return Check(
            "server", "warning", detail, "see whether " + option("live") + " works. " + server.address_advice
        )
    return Check("server", "failed", detail, server.address_advice)


def _model(model: str, served: list[str], *, named: bool) -> Check:
    # Ollama adds a tag to a name, and a gateway may list a pattern.
    if any(each.removesuffix(":latest") == model or fnmatchcase(model, each) for each in served):
        return Check("model", "ok", f"the server has {model}")
    if not served:
        return Check(
            "model",
            "failed",
            "the server has no models",
            "load one" + for_terminal(", as with `ollama pull NAME`"),
        )
    if not named and len(served) == 1:
        detail = f"no model is named, which only some servers allow; this one has {served[0]}"
        return Check("model", "warning", detail, "name it with " + setting("default-model", served[0]))
    detail = (
        f"the server has no model `{model}`" if named else "no model is named, and the server has several"
    )
    names = [each.removesuffix(":latest") for each in served]
    fix = advised("name one with " + setting("default-model", "NAME"), suggest(model, names))
    return Check("model", "failed", detail, fix)
