import pytest

from ingestion_helpers import ROWS, TEXTS, format_columns, format_csv, read_content
from reviewsift import UserError


def test_columns_are_guessed_from_names_and_contents():
    header = ["name", "reply", "score", "feedback", "what they wrote", "product_name", "sku", "dateAdded"]
    rows = [
        [f"Buyer {i}", "We are so sorry that it is not good", "0.87", "1", "It is loud", "", "A1", "2020-01-01"]
        for i in range(9)
    ]
    assert read_content(format_csv([header, *rows])).columns == {"text": "what they wrote", "product": "sku"}


def test_named_columns_override_guesses():
    result = read_content(format_csv(ROWS), columns={"product": "Review ID", "date": ""})
    assert result.columns == {"text": "text", "product": "review_id", "rating": "rating"}
    with pytest.raises(UserError, match=r'no column "body".*review_id, product'):
        read_content(format_csv(ROWS), columns={"text": "body"})


@pytest.mark.parametrize(
    ("content", "product"),
    [
        ("name,email,body\nAl,a@example.com,It is good", None),
        ("name,username,body\nKettle,al,It is good", "name"),
        ("product_name,product_id,body\nKettle,1,It is good\n,2,It is bad", "product_id"),
        ("*,^a$,body\n1,2,It is good", None),
    ],
)
def test_product_column_is_guessed(content, product):
    assert read_content(content).columns.get("product") == product


LIKES, DISLIKES = TEXTS[:3] * 2, TEXTS[3:] * 2
PRODUCTS = ["Kettle"] * 3 + ["Toaster"] * 3
STARS = [5, 5, 4, 2, 1, 1]


@pytest.mark.parametrize(
    ("pros", "cons"),
    [
        ("Pros", "Cons"),
        ("Positive review", "Negative review"),
        ("likedText", "dislikedText"),
        ("answers.love.value", "answers.hate.value"),
        ("What do you like best about Acme?", "What do you dislike about Acme?"),
        ("What did you like most about the product?", "What did you like least about the product?"),
        ("What went well?", "What could we do better?"),
        ("What do you love about it?", "What don't you like about it?"),
    ],
)
def test_pros_and_cons_columns_are_both_read(pros, cons):
    result = read_content(format_columns({cons: DISLIKES, pros: LIKES}))
    assert result.columns == {"pros": pros, "cons": cons}
    assert result.reviews.select("text", "pros", "cons").row(0) == ("", LIKES[0], DISLIKES[0])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (
            {
                "Hotel_Address": ["It is at the top of the hill"] * 6,
                "Average_Score": [7.7] * 6,
                "Hotel_Name": PRODUCTS,
                "Negative_Review": DISLIKES,
                "Review_Total_Negative_Word_Counts": STARS,
                "Positive_Review": LIKES,
                "Reviewer_Score": [9.6, 2.9, 7.5, 10, 8.8, 5.4],
            },
            {"product": "Hotel_Name", "rating": "Reviewer_Score", "pros": "Positive_Review", "cons": "Negative_Review"},
        ),
        (
            {
                "firm": PRODUCTS,
                "job_title": ["Clerk"] * 6,
                "overall_rating": STARS,
                "work_life_balance": STARS,
                "headline": TEXTS,
                "pros": LIKES,
                "cons": DISLIKES,
            },
            {"title": "headline", "product": "firm", "rating": "overall_rating", "pros": "pros", "cons": "cons"},
        ),
        (
            {
                "Company": list("ABCDEF"),
                "Comments": TEXTS,
                "Ease of Use Rating": STARS,
                "Overall Rating": STARS,
                "likes": STARS,
            },
            {"text": "Comments", "rating": "Overall Rating"},
        ),
        (
            {"caption": TEXTS, "game_title": PRODUCTS, "Rate": STARS, "Badges.incentivizedReview": ["True"] * 6},
            {"text": "caption", "product": "game_title", "rating": "Rate", "free_product": "Badges.incentivizedReview"},
        ),
        (
            {"How likely are you to recommend us?": [10, 9, 8, 6, 3, 0], "What is the reason for your score?": TEXTS},
            {"text": "What is the reason for your score?", "rating": "How likely are you to recommend us?"},
        ),
        (
            {"name": list("ABCDEF"), "handle": [f"{name.lower()}-2" for name in PRODUCTS], "body": TEXTS},
            {"text": "body", "product": "handle"},
        ),
    ],
)
def test_platform_exports(columns, expected):
    assert read_content(format_columns(columns)).columns == expected


def test_job_title_is_not_a_product():
    assert (
        "product" not in read_content(format_columns({"Title": ["CEO", "IT Manager"] * 3, "Comments": TEXTS})).columns
    )


def test_survey_questions_name_their_roles():
    columns = {"Which product did you buy?": PRODUCTS, "How would you rate it?": STARS, "Tell us more": TEXTS}
    assert read_content(format_columns(columns)).columns == dict(
        zip(["product", "rating", "text"], columns, strict=True)
    )


def test_named_pros_and_cons_columns():
    result = read_content(format_columns({"A": LIKES, "B": DISLIKES}), columns={"pros": "A", "cons": "B"})
    assert result.columns == {"pros": "A", "cons": "B"}


def test_unread_prose_is_named():
    result = read_content(format_columns({"pros": LIKES, "cons": DISLIKES, "Advice to management": TEXTS}))
    assert [note.endswith('not read: "Advice to management".') for note in result.notes] == [True]


def test_two_plausible_text_columns_require_a_choice():
    with pytest.raises(UserError, match="could be the review text: First, Second"):
        read_content(format_columns({"First": TEXTS, "Second": TEXTS[::-1]}))


@pytest.mark.parametrize(
    "columns",
    [
        {"Name": ["Ann", "Bob", *["Google Customer"] * 28]},
        {"Name": ["Ann B.", "Bob C."] * 15},
        {"Handle": [f"buyer_{number}" for number in range(30)]},
        {"Name": [f"Ann {number}" for number in range(30)], "Username": [f"ann{number}" for number in range(30)]},
    ],
)
def test_reviewer_names_are_not_products(columns):
    assert read_content(format_columns(columns | {"Review": TEXTS * 5})).columns == {"text": "Review"}


@pytest.mark.parametrize("id_column", [{}, {"asin": ["B1"] * 3 + ["B2"] * 3}])
def test_listing_title_is_the_product_and_not_a_review_title(id_column):
    titles = [f"Acme Premium {name}" for name in PRODUCTS]
    reviews = read_content(format_columns(id_column | {"title": titles, "review": TEXTS})).reviews
    assert (reviews["product"].to_list(), set(reviews["title"])) == (titles, {""})
