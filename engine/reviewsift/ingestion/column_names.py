"""The headers that review platforms use for each role, in order of preference."""

import re
from collections.abc import Iterable

_PRODUCT_NAMES = """product_name product_title item_name item_title product app_name application_name game_title
    game_name hotel_name property_name listing_name listing_title book_title book_name movie_title movie_name
    course_name course_title restaurant_name business_name place_name drug_name software_name
    airline_name original_product_name"""
_PARENT_IDS = "parent_asin product_parent parent_id_product parent_product_id parent_sku item_group_id"
_PRODUCT_IDS = "product_id asin item_id clothing_id listing_id hotel_id business_id place_id"
_HEADER_NAMES = {
    "text": """review_text review_body review_content review_comment review_message review_description
        verified_reviews comment_content comment_text comment_body full_review customer_review user_review body text
        review content comment feedback feedback_text message reviews comments opinion user_reviews customer_reviews
        customer_feedback general_comments overall_comments additional_comments verbatim testimonial content_label
        attributes_body""",
    "title": """review_title review_headline review_summary review_subject headline title summary subject heading
        title_label attributes_title""",
    "product": f"""{_PRODUCT_NAMES} product_handle handle item app application game hotel movie book course restaurant
        {_PARENT_IDS} {_PRODUCT_IDS} product_sku sku package_name app_id model firm company_name company name""",
    "product_name": _PRODUCT_NAMES,
    # A SKU identifies a variant, so it does not separate products that share a name.
    "product_id": f"{_PARENT_IDS} {_PRODUCT_IDS}",
    "category": """product_category category category_name main_category primary_category primary_categories
        product_type class_name department_name department categories category_path breadcrumbs""",
    "rating": """star_rating review_rating review_stars review_score reviewer_score reviewer_rating user_rating
        customer_rating rating stars overall_rating rating_overall overall_score score_overall overall ratings star
        rating_value user_score score rate nps nps_score""",
    "date": """review_date review_creation_date review_created_utc review_created review_submit_date_and_time
        submission_time submission_date date_submitted date_review date_of_review reviewed_at reviewed_on comment_date
        date date_created created_at created_date creation_date review_time unix_review_time published_at_date
        published_at date_published published_date posted_at date_posted submitted_at submitted timestamp_created
        recorded_date end_date completion_time created posted timestamp at time written_on
        updated_label""",
    "verified": """verified_purchase verified is_verified verified_buyer is_verified_buyer is_verified_purchase
        verified_purchaser review_did_purchase did_purchase""",
    "free_product": """free_product vine is_vine incentivized is_incentivized incentivised incentivized_review
        received_for_free""",
    "pros": "pros pro likes like liked love positive positives advantages strengths",
    "cons": "cons con dislikes dislike disliked hate negative negatives disadvantages weaknesses improvements",
    "status": "curated status state moderation_status review_status review_state comment_approved published_status",
    "removed": "deleted is_deleted spam is_spam rejected is_rejected removed is_removed",
    "id": "review_id comment_id id",
    "author": """reviewer_id customer_id user_id author_id reviewer_email email reviewer_name customer_name guest_name
        review_username username author_name author reviewer comment_author user""",
}
# The same in other languages. They rank after the English names.
_TRANSLATED_NAMES = {
    "text": """reseña comentario comentarios opinión texto rezension bewertungstext kommentar bewertung avis commentaire
        texte recensione commento testo comentário avaliação ulasan komentar отзыв
        レビュー 本文 コメント 评论 评论内容 评价内容""",
    "title": "título titulo titel titre titolo judul заголовок タイトル 标题",
    "product": "producto produkt produit prodotto produto produk товар 商品名 商品 商品名称 产品",
    "category": "categoría kategorie catégorie categoria kategori категория カテゴリ 类别",
    "rating": """estrellas calificación puntuación valoración sterne bewertung étoiles stelle voto valutazione estrelas
        avaliação bintang оценка 評価 评分""",
    "date": "fecha datum data tanggal дата 日付 投稿日 日期",
}
# Headers that are questions or paths. They are searched in the lowercase words of the header.
_HEADER_PATTERNS = {
    "pros": re.compile(
        r"\b(pros|likes|liked|advantages|strengths)\b|\b(positives?|like) (review|comment|feedback|text|aspect)"
        r"|(review|comment|feedback|text|answers?) (positive|love)\b"
        r"|\bwhat\b.*\b(you (most |really )?(like|love|enjoy)|went well|do well|works? well)\b(?! (to|us)\b)"
    ),
    "cons": re.compile(
        r"\b(cons|dislike[sd]?|disadvantages|weaknesses)\b|\bnegatives? (review|comment|feedback|text|aspect)"
        r"|(review|comment|feedback|text|answers?) (negative|hate)\b"
        r"|\b(what|how)\b.*\b(least|hate|(not|t)( you)? (like|enjoy)|improved?|(do|be|done|been) better)\b"
    ),
    "rating": re.compile(r"^(overall |star |review |your )?(rating|stars|score) (\d+ (to )?\d+|(out of |of )?\d+)$"),
    "product": re.compile(
        r"^(which|what) (\w+ )?(product|item|model)s? (did|have|are) you (buy|purchas|order|us|review)"
    ),
    "free_product": re.compile(r"incentivi[sz]ed"),
}
# Columns that hold prose, but not the buyer's.
NOT_A_REVIEW = re.compile(r"repl[yi]|respon|answer|author|name|url|link|image|address|mail|categor|product|descr|agent")


def normalize_header(header: str) -> str:
    """Map `reviews.text`, `Review Text` and `reviewText` to one name."""
    return re.sub(r"[\W_]+", "", re.sub(r"^reviews(?=\W)", "review", header.casefold()))


def split_words(name: str) -> list[str]:
    """Return the lowercase words of a name in snake case, camel case or plain text."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


HEADER_NAMES = {
    role: [normalize_header(name) for name in f"{names} {_TRANSLATED_NAMES.get(role, '')}".split()]
    for role, names in _HEADER_NAMES.items()
}
# "Love" or "Negative" is as likely a cell as a header.
_KNOWN_NAMES = {"pros", "cons", "likes", "dislikes", "positivereview", "negativereview"}.union(
    *(names for role, names in HEADER_NAMES.items() if role not in ("pros", "cons", "status", "removed"))
)


def is_known_header(cell: str) -> bool:
    return len(cell) < 60 and normalize_header(cell) in _KNOWN_NAMES


def count_known_headers(cells: Iterable[str]) -> int:
    return sum(map(is_known_header, cells))


def match_headers(role: str, headers: Iterable[str]) -> list[str]:
    """Return the `headers` that can name `role`, best match first."""
    normalized = {header: normalize_header(header) for header in headers}
    matches = [header for name in HEADER_NAMES[role] for header in normalized if normalized[header] == name]
    if pattern := _HEADER_PATTERNS.get(role):
        matches += (header for header in normalized if pattern.search(" ".join(split_words(header))))
    if role == "pros":  # "What did you like least?" matches both patterns
        matches = [header for header in matches if not match_headers("cons", [header])]
    return list(dict.fromkeys(matches))
