"""The small types that every stage shares."""

from collections.abc import Callable
from typing import Literal, TypedDict, get_args

Span = tuple[int, int]  # the end is exclusive
Sentiment = Literal["positive", "neutral", "negative"]
SpanStyle = Literal["phrase", "word"]  # "very easy to clean", or "easy"
Role = Literal[
    "text", "title", "product", "category", "rating", "date", "verified", "free_product", "pros", "cons", "product_id"
]
DateOrder = Literal["day-first", "month-first", "year-first"]
Method = Literal["one-pass", "u-aso", "s-aso", "mil-aso"]  # ours, and the ASOTE paper's three
CountBy = Literal["topic", "problem"]  # what a statistic counts complaints under
Languages = Literal["english", "all"]  # the reviews that are read
Device = Literal["auto", "cpu", "cuda"]
ProgressCallback = Callable[[str, int, int], None]  # stage, done, total (0 when it cannot be counted)

SENTIMENTS: tuple[Sentiment, ...] = get_args(Sentiment)
SPAN_STYLES: tuple[SpanStyle, ...] = get_args(SpanStyle)
ROLES: tuple[Role, ...] = get_args(Role)
BOOLEAN_ROLES: tuple[Role, ...] = ("verified", "free_product")  # the roles that hold yes or no
PAPER_METHODS: tuple[Method, ...] = get_args(Method)[1:]
COUNT_BY: tuple[CountBy, ...] = get_args(CountBy)
LANGUAGE_CHOICES: tuple[Languages, ...] = get_args(Languages)
DEVICES: tuple[Device, ...] = get_args(Device)

STAGE_READING = "Reading the file"
STAGE_LOADING = "Loading the model"
STAGE_EXTRACTING = "Finding opinions"
STAGE_GROUPING = "Grouping opinions into topics"
STAGE_SAVING = "Saving"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ASOTE_SETS = ("rest14", "lapt14", "rest15", "rest16")  # as their authors name the directories
TEXT_FIELDS: tuple[Role, ...] = ("title", "text", "pros", "cons")  # the columns of a review that hold its text
ALL_REVIEWS = "All reviews"  # the product of a file that names none, and of products taken together
OUTPUT_TABLES = ("problems", "pros_cons", "mentions", "sentences", "skipped")  # the CSV files of an output
SUMMARY_FILE = "summary.json"


class FileRecord(TypedDict):
    """How one input file was read. A later export with the same headers is read the same way."""

    name: str
    sheet: str | None
    row_count: int
    headers_sha256: str  # a digest, because a misdetected header can hold a reviewer's name
    columns: dict[Role, str]  # role to header
    rating_scale: int | None  # the highest possible rating
    date_order: DateOrder | None  # None if no date depends on it
    unread_columns: list[str]  # that hold prose
    is_product_from_name: bool  # of the file or sheet
