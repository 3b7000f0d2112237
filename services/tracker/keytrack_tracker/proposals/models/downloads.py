"""Fetching a model's files from the Hugging Face Hub, once. Only these three files are ever fetched."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    RemoteEntryNotFoundError,
)

from keytrack.errors import BadInput, Unavailable

DEFAULT_MODEL = "facebook/detr-resnet-50"
BACKBONE = "timm/resnet18.a1_in1k"  # what a learned detector starts from

CONFIG, PROCESSOR, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
_REFUSED = (401, 403, 404)


def download_notice(name: str) -> str | None:
    """A sentence on what using this model will download, or None for a folder or a model that is cached."""
    if Path(name).is_dir():
        return None
    with _named_errors(name, WEIGHTS):
        if _cached(name, WEIGHTS):
            return None
        size = get_hf_file_metadata(hf_hub_url(name, WEIGHTS)).size or 0
    return f"The model {name} ({size / 1e6:,.0f} MB) will be downloaded from the Hugging Face Hub, once."


def fetch(name: str, file: str) -> Path:
    """One file of a model on the Hub. Once it is cached, the network is not used."""
    with _named_errors(name, file):
        if path := _cached(name, file):
            return path
        get_hf_file_metadata(hf_hub_url(name, file))  # The download calls every failure a lost connection.
        return Path(hf_hub_download(name, file))


def _cached(name: str, file: str) -> Path | None:
    path = try_to_load_from_cache(name, file)
    return Path(path) if isinstance(path, str) else None


@contextmanager
def _named_errors(name: str, file: str) -> Iterator[None]:
    unknown = f"{name} is neither a folder nor a model that the Hugging Face Hub offers"
    try:
        yield
    except HFValidationError as error:
        raise BadInput(f"{unknown}. A name looks like {DEFAULT_MODEL}.") from error
    except RemoteEntryNotFoundError as error:
        raise BadInput(missing_file(name, file)) from error
    except (OSError, httpx2.HTTPError) as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in _REFUSED:
            raise BadInput(f"{unknown}. Check the name. For a private model, set HF_TOKEN.") from error
        raise Unavailable(f"{name} could not be downloaded from the Hugging Face Hub: {error}") from error


def missing_file(name: str, file: str) -> str:
    reason = "Other kinds of weights can run code, so keytrack does not load them."
    return f"{name} has no {file}. {reason if file == WEIGHTS else 'It is not a detector for transformers.'}"
