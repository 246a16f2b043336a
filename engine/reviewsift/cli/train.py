"""Train a model on labelled reviews. The same command resumes a stopped run."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reviewsift.cli.options import add_device_option, parse_base_model, parse_positive_integer, parse_seed
from reviewsift.cli.terminal import log_progress
from reviewsift.core.types import MINILM, PAPER_METHODS
from reviewsift.errors import UserError

if TYPE_CHECKING:
    from reviewsift.corpora.splits import Splits
    from reviewsift.training.loop import Schedule

MAX_HEAD_RATE = 3e-3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        type=Path,
        nargs="+",
        help="labelled files, and/or the directory that holds the public sets",
    )
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="for the model and its checkpoint")
    parser.add_argument("--dev", metavar="FILE", type=Path, nargs="+", default=[], help="to calibrate confidence on")
    start = parser.add_argument_group("starting point", "By default, the shipped fast model is fine-tuned.")
    start.add_argument("--from", metavar="MODEL", dest="start", help="fast, accurate, or a trained model's directory")
    start.add_argument(
        "--recipe",
        choices=["fast", "accurate", "multilingual", "teacher"],
        help="train that kind of model from its base",
    )
    start.add_argument(
        "--base", metavar="MODEL", type=parse_base_model, help="another Hugging Face encoder, by name or directory"
    )
    start.add_argument(
        "--prune", metavar="N", type=parse_positive_integer, help="keep N neurons of each feed-forward layer, for speed"
    )
    paper = parser.add_argument_group(
        "the ASOTE paper's two-stage models", "They start from --base, by default MiniLM."
    )
    paper.add_argument("--method", type=str.lower, choices=PAPER_METHODS)
    paper.add_argument("--word-vectors", action="store_true", help="use only the base's embedding table")
    paper.add_argument("--glove", metavar="FILE", type=Path, help="use these word vectors")
    distillation = parser.add_argument_group("distillation")
    distillation.add_argument("--teacher", metavar="MODEL", help="also learn from this model's soft labels")
    distillation.add_argument("--unlabelled", metavar="FILE", type=Path, nargs="+", help="`stars #### words` lines")
    distillation.add_argument(
        "--reviews", metavar="N", type=parse_positive_integer, default=22_000, help="to draw from them"
    )
    parser.add_argument("--epochs", metavar="N", type=parse_positive_integer)
    parser.add_argument(
        "--learning-rate", metavar="RATE", type=float, help="of the encoder; the heads' is ten times it, up to 0.003"
    )
    parser.add_argument("--batch-tokens", metavar="N", type=parse_positive_integer)
    parser.add_argument("--seed", metavar="N", type=parse_seed, default=1)
    add_device_option(parser)


def run(options: Namespace) -> None:
    from reviewsift.corpora.splits import read_splits
    from reviewsift.models.runtime.devices import resolve_device
    from reviewsift.training.trainer import create_run_directory

    if options.unlabelled and not options.teacher:
        raise UserError("--unlabelled reviews need a --teacher to label them.")
    if options.method and (options.start or options.recipe or options.teacher or options.dev):
        raise UserError(
            "--method trains from a base and is not calibrated. Leave out --from, --recipe, --teacher and --dev."
        )
    if not options.method and (options.word_vectors or options.glove):
        raise UserError("--word-vectors and --glove are for the two-stage models. Add --method.")
    if options.learning_rate is not None and not 0 < options.learning_rate < 1:
        raise UserError(f"--learning-rate must be between 0 and 1, not {options.learning_rate}.")
    if options.glove and options.base:
        raise UserError("--glove takes the place of --base. Give one of them.")
    if options.start and (options.recipe or options.base):
        raise UserError("--from continues from a trained model, and --recipe and --base start from a base. Choose one.")
    if options.prune and (options.recipe or options.base or options.method):
        raise UserError("--prune narrows a trained model. Leave out --recipe, --base and --method.")
    device = resolve_device(options.device)
    create_run_directory(options.out, is_two_stage=bool(options.method))
    splits = read_splits(options.data, options.dev, options.seed, needs_dev=not options.method)
    (_train_two_stage if options.method else _train_one_pass)(options, splits, device)
    print(f"The model is in {options.out}. Use it with --model {options.out}")


def _train_one_pass(options: Namespace, splits: Splits, device: str) -> None:
    from reviewsift.models.model_files import DEFAULT_MODEL, find_model
    from reviewsift.training.distillation import sample_unlabelled
    from reviewsift.training.loop import Schedule, choose_encoder_learning_rate
    from reviewsift.training.trainer import RECIPES, create_fine_tuning_recipe, train_model

    if options.recipe or options.base:
        recipe = RECIPES[options.recipe or DEFAULT_MODEL]
    else:
        recipe = create_fine_tuning_recipe(find_model(options.start or DEFAULT_MODEL), options.prune)
    model, schedule = recipe.model, recipe.schedule
    if options.base:
        model = replace(model, base=options.base, layer_count=None)
        schedule = schedule if options.recipe else Schedule(6, choose_encoder_learning_rate(options.base))
    teacher = find_model(options.teacher) if options.teacher else recipe.teacher
    recipe = replace(recipe, model=model, schedule=_apply_options(schedule, options), teacher=teacher)
    unlabelled = sample_unlabelled(options.unlabelled or [], options.reviews, splits, options.seed)
    train_model(recipe, splits, options.out, device, log_progress, unlabelled)


def _train_two_stage(options: Namespace, splits: Splits, device: str) -> None:
    from reviewsift.models.model_files import ModelConfig
    from reviewsift.papers.glove import create_glove_base
    from reviewsift.papers.two_stage.training import get_default_schedule, train_two_stage

    base = create_glove_base(options.glove, options.out) if options.glove else options.base or MINILM
    if options.word_vectors and not options.glove:
        log_progress(f"Without a GloVe file, the word vectors are the embedding table of {base}")
    config = ModelConfig(base, method=options.method, word_vectors=bool(options.word_vectors or options.glove))
    train_two_stage(
        config, _apply_options(get_default_schedule(config), options), splits.train, options.out, device, log_progress
    )


def _apply_options(schedule: Schedule, options: Namespace) -> Schedule:
    if rate := options.learning_rate:
        schedule = replace(schedule, encoder_rate=rate, head_rate=min(10 * rate, MAX_HEAD_RATE))
    epochs, batch_tokens = options.epochs or schedule.epochs, options.batch_tokens or schedule.batch_tokens
    return replace(schedule, epochs=epochs, batch_tokens=batch_tokens, seed=options.seed)
