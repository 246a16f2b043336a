import json

from ingestion_helpers import format_columns, read_content


def test_question_and_answer_lists_become_columns():
    answers = {"What do you like best?": "The price", "What do you dislike?": "The noise"}
    record = {"answers": [{"question": question, "answer": answer} for question, answer in answers.items()]}
    assert read_content(json.dumps([record])).reviews.select("pros", "cons").rows() == [("The price", "The noise")]


def test_reviews_inside_a_cell_inherit_the_product_and_drop_names():
    records = [{"userName": "Ann", "content": text} for text in ("It is good", "It is bad")]
    result = read_content(format_columns({"title": ["Kettle", "Pan"], "user_reviews": [json.dumps(records), "[]"]}))
    assert result.reviews.select("product", "text").rows() == [("Kettle", "It is good"), ("Kettle", "It is bad")]
    assert "Ann" not in result.reviews.write_csv()
