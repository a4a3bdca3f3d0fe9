"""Where a chat-completions server is, and how to sign in to it."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import parse_qsl, unquote, urlsplit

from mizan.config import Config, read_headers
from mizan.errors import ConfigError
from mizan.messages import setting
from mizan.text import late_pattern

BASE_URL = setting("openai-base-url")
GIVE_KEY = setting("openai-api-key", "KEY")
_AZURE = late_pattern(r"\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$")
_OPENAI_HOST = "api.openai.com"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Server:
    url: str
    """The base URL with no login and no query, so it may be shown."""
    query: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    """Those that sign in, and the user's own."""
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def configured(cls, config: Config) -> Server:
        url = urlsplit(_address(config))
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        key, user, password = config.get("openai-api-key") or "", url.username or "", url.password or ""
        login = b64encode(unquote(f"{user}:{password}").encode()).decode() if user or password else ""
        own = read_headers(config.get("openai-headers") or "")
        headers = {"authorization": f"Basic {login}"} if login else _key_headers(key, url.query, own)
        # A server may echo a token without the word before it.
        in_headers = (
            *own.values(),
            *(each.partition(" ")[2] for name, each in own.items() if "auth" in name),
        )
        in_query = (value for name, value in parse_qsl(url.query) if "version" not in name)
        secrets = filter(None, (key, login, password or user, unquote(password), *in_query, *in_headers))
        shown = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{path}"
        return cls(shown, url.query, headers | own, tuple(secrets))

    @property
    def is_openai(self) -> bool:
        return f".{self._host}".endswith(f".{_OPENAI_HOST}")

    @property
    def is_azure(self) -> bool:
        return bool(_AZURE.search(self._host)) or "/openai/deployments/" in self.url

    @property
    def on_this_machine(self) -> bool:
        try:
            address = ip_address(self._host)
        except ValueError:
            return f".{self._host}".endswith(".localhost")
        # Servers print 0.0.0.0 as their address, and people paste it.
        return address.is_loopback or address.is_unspecified

    @property
    def exposes_login(self) -> bool:
        return bool(self.headers) and self.url.startswith("http://") and not self.on_this_machine

    @property
    def has_path(self) -> bool:
        return bool(urlsplit(self.url).path)

    @property
    def address_advice(self) -> str:
        """For an answer that suggests the address is not the API's."""
        if self.is_azure:
            ends = "/openai/v1, or in /openai/deployments/NAME?api-version=VERSION"
            return "On Azure, " + BASE_URL + f" ends in {ends}."
        if "/v1" in urlsplit(self.url).path:
            return "Check " + BASE_URL + ", and any proxy on the way."
        return "Most servers need /v1 at the end of the address: " + setting(
            "openai-base-url", f"{self.url}/v1"
        )

    @property
    def _host(self) -> str:
        return urlsplit(self.url).hostname or ""


def _key_headers(key: str, query: str, own: Mapping[str, str]) -> dict[str, str]:
    # Where the user signs in with a header, a key in the environment is another service's.
    if not key or own.keys() & {"authorization", "api-key"}:
        return {}
    # Azure's dated API takes a key in a header of its own, and only a token, which is a JWT, as a bearer.
    is_azure_key = "api-version=" in query and not key.startswith("eyJ")
    return {"authorization": f"Bearer {key}"} | ({"api-key": key} if is_azure_key else {})


def _address(config: Config) -> str:
    found = config.settings["openai-base-url"]
    given = found.value or ""
    # Where a password can't be told from the rest, the usual message would quote it.
    if "@" in given and (found.problem or given.count("@") != urlsplit(given).netloc.count("@")):
        raise ConfigError(
            BASE_URL + " is not a valid address",
            "write it as https://USER:PASSWORD@HOST/v1, "
            "with any / ? # or space in the password percent-encoded",
            code="bad-setting",
        )
    return config.get("openai-base-url") or f"https://{_OPENAI_HOST}/v1"
