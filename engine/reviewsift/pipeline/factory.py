"""Chooses the implementation of each stage. It is the only module of the pipeline that imports `papers`."""

import threading
from functools import cache, lru_cache, partial
from pathlib import Path

from reviewsift.clustering.dendrogram import Clusterer, measure_distance_scale
from reviewsift.clustering.distances import create_distance_backend
from reviewsift.core.types import MULTILINGUAL_MINILM
from reviewsift.errors import UserError, report_missing_extra
from reviewsift.extraction.cache import PredictionCache
from reviewsift.extraction.extractor import Extractor, ModelExtractor
from reviewsift.extraction.routing import LanguageRouter
from reviewsift.models.embedding import load_default_embedder
from reviewsift.models.external_embedders import load_named_embedder
from reviewsift.models.language_support import MULTILINGUAL_MODEL
from reviewsift.models.model_files import DEFAULT_MODEL, ModelConfig, compute_results_digest, find_model
from reviewsift.models.predictor import CombinedPredictor, OnePassPredictor, Predictor
from reviewsift.papers.rules import RuleExtractor
from reviewsift.papers.topic_model import ClusterTopicModel
from reviewsift.settings import ExtractSettings, get_data_directory
from reviewsift.topics.attribute_model import AttributeTopicModel
from reviewsift.topics.model import TopicModel

_TOPIC_MODELS: dict[str, type[TopicModel]] = {"model": AttributeTopicModel, "rules": ClusterTopicModel}
_LOAD_LOCK = threading.RLock()


def create_extractor(settings: ExtractSettings, device: str) -> Extractor:
    extractor = _create_model_extractor(find_model(settings.model), settings, device)
    return LanguageRouter(
        RuleExtractor(extractor) if settings.extractor == "rules" else extractor,
        cache(lambda: _create_model_extractor(find_multilingual_model(settings), settings, device)),
    )


def find_multilingual_model(settings: ExtractSettings) -> Path:
    """Return the model for the reviews that are not in English: the chosen one, if it has the multilingual base."""
    if settings.extractor == "rules":
        raise UserError("The rules read English only. Use --languages english, or --extractor model.")
    config = ModelConfig.read(directory := find_model(settings.model))
    is_multilingual = config.base == MULTILINGUAL_MINILM and config.has_clause_heads
    return directory if is_multilingual else find_model(MULTILINGUAL_MODEL)


def _create_model_extractor(directory: Path, settings: ExtractSettings, device: str) -> ModelExtractor:
    return ModelExtractor(
        partial(load_predictor, directory, device),
        f"{compute_results_digest(directory)}/{device}",
        settings.spans,
        PredictionCache(get_data_directory()) if settings.cache else None,
    )


def load_predictor(directory: Path, device: str) -> Predictor:
    """Return the model in `directory`, completed by the default model wherever it lacks a head."""
    with _LOAD_LOCK:
        return _load_predictor(directory, compute_results_digest(directory), device)


@lru_cache(maxsize=3)
def _load_predictor(directory: Path, digest: str, device: str) -> Predictor:
    """`digest` is part of the cache key, so that a retrained directory is loaded again."""
    config = ModelConfig.read(directory)
    if config.has_clause_heads:
        return OnePassPredictor.load(directory, device)
    default_predictor = load_predictor(find_model(DEFAULT_MODEL), device)
    if config.method == "one-pass":
        return CombinedPredictor(OnePassPredictor.load(directory, device), default_predictor)
    with report_missing_extra("A two-stage model"):
        from reviewsift.papers.two_stage.predictor import TwoStagePredictor

    return TwoStagePredictor.load(directory, device, default_predictor)


def get_topic_model_class(settings: ExtractSettings) -> type[TopicModel]:
    return _TOPIC_MODELS[settings.extractor]


def create_clusterer(settings: ExtractSettings, device: str) -> Clusterer:
    backend = create_distance_backend(device)
    if not settings.embedder:
        return Clusterer(load_default_embedder(device), backend)
    embed = load_named_embedder(settings.embedder, device)
    return Clusterer(embed, backend, measure_distance_scale(embed))
