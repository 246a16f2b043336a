"""Show or clear the prediction cache."""

from argparse import ArgumentParser, Namespace

from reviewsift.settings import get_data_directory


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["info", "clear"], nargs="?", default="info")


def run(options: Namespace) -> None:
    from reviewsift.extraction.cache import PredictionCache
    from reviewsift.jobs.caches import clear_caches, get_cache_megabytes

    if options.action == "clear":
        clear_caches()
        print("The cache is empty. Saved analyses are untouched.")
    else:
        cache = PredictionCache(get_data_directory())
        print(f"{len(cache):,} windows, {get_cache_megabytes():.1f} MB, in {cache.path.parent}")
