"""A trained model on disk: `model.json`, and the weights that training changed, as safetensors."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from reviewsift.core.files import compute_file_digest, write_atomically
from reviewsift.core.labels import FLAGS
from reviewsift.core.types import SENTIMENTS, SPAN_STYLES, Method, SpanStyle
from reviewsift.errors import UserError
from reviewsift.models.hub import check_not_lfs_pointer, compute_base_digest
from reviewsift.settings import get_resource_path

FORMAT_VERSION = 2  # format 1 lacks the fields from `layer_count` on, whose defaults describe it
CONFIG_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
DEFAULT_MODEL = "fast"  # it also supplies what another model has no head for
DEFAULT_CLAUSE_THRESHOLDS = dict.fromkeys([*SENTIMENTS, *FLAGS], 0.4) | {"verdict": 0.7}


@dataclass(frozen=True)
class ModelConfig:
    base: str  # a Hugging Face model's name, or a directory
    lora_rank: int = 0  # 0 when the encoder's own weights were trained
    frozen_layers: int = 0  # the lowest layers, which have no adapter
    thresholds: dict[SpanStyle, float] = field(default_factory=lambda: dict.fromkeys(SPAN_STYLES, 0.2))
    # A logistic regression from a candidate triplet's features to its precision on dev data; the intercept first.
    calibration: dict[SpanStyle, Sequence[float]] = field(default_factory=dict)
    method: Method = "one-pass"
    word_vectors: bool = False  # a two-stage model that uses only its base's embedding table
    layer_count: int | None = None  # the base's lowest layers that are used; None for all
    feed_forward_width: int | None = None  # the neurons that pruning left in each layer; None for all
    clause_thresholds: dict[str, float] = field(default_factory=dict)  # empty for a model without clause heads

    @property
    def has_clause_heads(self) -> bool:
        return bool(self.clause_thresholds)

    def write(self, directory: Path) -> None:
        """Write it beside the weights. A base inside `directory` gets a relative path, so that both can be moved."""
        fields = {"format": FORMAT_VERSION, **asdict(self), "weights_sha256": compute_weights_digest(directory)}
        if Path(self.base).parent == directory.absolute():
            fields["base"] = f"./{Path(self.base).name}"
        write_atomically(directory / CONFIG_FILE, (json.dumps(fields, indent=2) + "\n").encode())

    @classmethod
    def read(cls, directory: Path) -> ModelConfig:
        try:
            fields = json.loads((directory / CONFIG_FILE).read_bytes())
            if fields.pop("format") > FORMAT_VERSION:
                raise UserError(f"The model in {directory} was trained by a newer reviewsift. Upgrade to use it.")
            if fields["base"].startswith("./"):
                fields["base"] = str(directory.absolute() / fields["base"])
            checksum = fields.pop("weights_sha256", None)
            config = cls(**fields)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{directory / CONFIG_FILE} is damaged ({error}). Restore it or train again.") from error
        check_not_lfs_pointer(directory / WEIGHTS_FILE)
        if checksum and checksum != compute_weights_digest(directory):
            raise create_damaged_weights_error(directory, f"its SHA-256 is not the one in {CONFIG_FILE}")
        return config


def create_damaged_weights_error(directory: Path, cause: str) -> UserError:
    return UserError(f"{directory / WEIGHTS_FILE} is damaged ({cause}). Restore it or train again.")


def compute_model_digest(directory: Path) -> str:
    """Identify a model by the contents of its two files."""
    config_text = (directory / CONFIG_FILE).read_text(encoding="utf-8")
    return hashlib.sha256((config_text + compute_weights_digest(directory)).encode()).hexdigest()


def compute_results_digest(directory: Path) -> str:
    """Identify every file that this model's predictions depend on, so that a cache never outlives them."""
    config = ModelConfig.read(directory)
    digests = [compute_model_digest(directory), compute_base_digest(config.base)]
    if not config.has_clause_heads:
        digests.append(compute_model_digest(find_model(DEFAULT_MODEL)))
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def compute_weights_digest(directory: Path) -> str:
    return compute_file_digest(directory / WEIGHTS_FILE)


def list_shipped_models() -> dict[str, Path]:
    paths = sorted(get_resource_path("assets/models").glob(f"*/{CONFIG_FILE}"))
    return {path.parent.name: path.parent for path in paths}


def find_model(name: str) -> Path:
    """Return the directory of a shipped model, or of one that the user trained."""
    shipped = list_shipped_models()
    directory = shipped.get(name) or Path(name).expanduser()
    if not ((directory / CONFIG_FILE).is_file() and (directory / WEIGHTS_FILE).is_file()):
        raise UserError(
            f'There is no model "{name}". Choose {", ".join(shipped)}, or a directory written by reviewsift train.'
        )
    return directory
