"""Each market's credentials and addresses, read from the environment."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from keytrack_turk.providers.interface import Refused


def _require_https(url: HttpUrl) -> HttpUrl:
    if url.scheme != "https" and url.host not in ("127.0.0.1", "[::1]", "localhost"):
        raise ValueError("it must begin with https://")
    return url


def _require_one_word(secret: SecretStr) -> SecretStr:
    """An HTTP library would refuse anything else with an error that quotes it."""
    text = secret.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable() and " " not in text):
        raise ValueError("it must be one word of ASCII")
    return SecretStr(text)


Address = Annotated[HttpUrl, AfterValidator(_require_https)]
Secret = Annotated[SecretStr, AfterValidator(_require_one_word)]
ProlificId = Annotated[str, Field(pattern="^[0-9a-f]{24}$")]


class MTurkSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KEYTRACK_MTURK_", env_ignore_empty=True)

    access_key_id: Secret
    secret_access_key: Secret
    endpoint: Address = HttpUrl("https://mturk-requester.us-east-1.amazonaws.com")
    worker_site: Address | None = None

    @property
    def submit_url(self) -> str:
        usual = "workersandbox" if "-sandbox." in str(self.endpoint) else "www"
        return str(self.worker_site or f"https://{usual}.mturk.com").rstrip("/") + "/mturk/externalSubmit"


class ProlificSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KEYTRACK_PROLIFIC_", env_ignore_empty=True)

    token: Secret
    workspace: ProlificId
    project: ProlificId
    endpoint: Address = HttpUrl("https://api.prolific.com")
    worker_site: Address = HttpUrl("https://app.prolific.com")


_Settings = TypeVar("_Settings", bound=BaseSettings)


def read_settings(kind: type[_Settings], market: str) -> _Settings:
    try:
        return kind()
    except ValidationError as error:
        problems = [
            f"{kind.model_config['env_prefix']}{str(problem['loc'][0]).upper()} "
            + ("is not set" if problem["type"] == "missing" else f"is wrong ({problem['msg']})")
            for problem in error.errors()
        ]
    # Outside the handler, since pydantic's error quotes the secrets.
    raise Refused(f"{market} is not set up for the turk service: {', '.join(problems)}.")
