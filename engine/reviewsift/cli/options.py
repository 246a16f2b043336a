"""Options that several subcommands take."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from reviewsift.core.types import DEVICES


def add_model_option(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="fast", help="fast (the default), accurate, or a trained model's directory")


def add_device_option(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="auto uses a CUDA GPU when there is one")


def parse_base_model(text: str) -> str:
    """Make a directory absolute, because the trained model stores it and may be loaded from anywhere."""
    return str(Path(text).absolute()) if Path(text).is_dir() else text


def parse_seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise ArgumentTypeError(f"must be a whole number from 0 to {2**32 - 1}, not {text}")
    return int(text)


def parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text}")
    return int(text)
