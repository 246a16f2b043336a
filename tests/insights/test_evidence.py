from helpers import KETTLE


def test_evidence_matches_counts(kettle):
    for row in kettle.pros_cons().iter_rows(named=True):
        for sentiment in ("positive", "negative"):
            assert kettle.evidence(row["product"], row["topic"], sentiment).height == row[sentiment]
    pieces = kettle.evidence("Kettle", "Lid").filter(review_id="001")["pieces"][0].to_list()
    assert "".join(piece["text"] for piece in pieces) == KETTLE[1]
    marked = [(piece["text"], piece["mark"]) for piece in pieces if piece["mark"]]
    assert marked == [("lid", "aspect"), ("flimsy", "opinion")]


def test_first_evidence_is_the_listed_quote(kettle):
    assert kettle.evidence("Kettle", "Lid", "negative")["quote"][0] == kettle.complaints("Kettle")["quote"][0]


def test_found_reviews_are_highlighted(shop):
    reviews = shop.find_reviews("terrible", "Lid", "negative")
    assert (reviews.height, reviews["date"].is_sorted(descending=True)) == (15, True)
    (review,) = shop.highlighted(reviews.head(1)).to_dicts()
    assert "".join(piece["text"] for piece in review["text_pieces"]) == review["text"]
    assert [piece["sentiment"] for piece in review["text_pieces"] if piece["mark"] == "opinion"] == ["negative"]


def test_search_hits_are_highlighted(shop):
    (review,) = shop.highlighted(shop.find_reviews("lid").head(1), "lids OR terrible").to_dicts()
    assert "".join(piece["text"] for piece in review["text_pieces"]) == review["text"]
    assert [piece["text"] for piece in review["text_pieces"] if piece["is_hit"]] == ["lid", "terrible"]
