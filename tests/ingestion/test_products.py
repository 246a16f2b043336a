import pytest

from ingestion_helpers import (
    TEXTS,
    format_columns,
    read_column,
    read_content,
    read_files,
)
from reviewsift.ingestion.products import derive_product_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kettle.csv", "kettle"),
        ("steel_kettle_reviews_2025-01 (1).csv.gz", "steel kettle"),
        ("reviews-iphone-15.xlsx", "iphone-15"),
        ("Google Pixel", "Google Pixel"),
        *(
            (name, None)
            for name in ["Sheet1", "January 2025", "reviews_part_2.csv", "amazon-export.csv", "0.csv", "Q3"]
        ),
    ],
)
def test_product_in_file_or_sheet_name(name, expected):
    assert derive_product_name(name) == expected


@pytest.mark.parametrize(
    ("names", "settings", "expected"),
    [
        (["kettle.csv", "toaster.csv"], {}, ["kettle", "toaster"]),
        (["kettle.csv", "toaster.csv"], {"columns": {"product": ""}}, ["All reviews"] * 2),
        (["march.csv", "april.csv"], {}, ["All reviews"] * 2),
        (["kettle.csv"], {}, ["All reviews"]),
    ],
)
def test_file_per_product(names, settings, expected):
    assert read_files(dict.fromkeys(names, "review\nIt is good"), **settings).reviews["product"].to_list() == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"product_id": ["1", "1", "2"], "product_name": ["Pan"] * 3}, ["Pan (1)", "Pan (1)", "Pan (2)"]),
        ({"asin": ["1", "2", "3"], "parent_asin": ["P"] * 3, "product_name": ["Pan", "Pan red", "Pan"]}, ["Pan"] * 3),
        ({"asin": ["1", "2", "3"], "parent_asin": ["P"] * 3}, ["P"] * 3),
        ({"sku": ["1", "1", "2"], "product_name": ["Pan"] * 3}, ["Pan"] * 3),
        ({"product_id": ["1.2E+11"] * 3, "product_name": ["Pan", "Pot", "Pot"]}, ["Pan", "Pot", "Pot"]),
        ({"product": ["Pot &amp; Pan", "Pot &amp;amp; Pan", "R&D&copy"]}, ["Pot & Pan", "Pot & Pan", "R&D&copy"]),
    ],
)
def test_product_identity(columns, expected):
    assert read_content(format_columns(columns | {"text": TEXTS[:3]})).reviews["product"].to_list() == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Home,Kettles", "Home,Toasters", "Garden,Hoses"], ["Kettles", "Toasters", "Hoses"]),
        (["Audio,Speakers,Sale", "Sale,Audio"], ["Audio", "Sale"]),
        (["Home > Kettles", "Pots, pans"], ["Home > Kettles", "Pots, pans"]),
    ],
)
def test_category_paths_and_lists(cells, expected):
    assert read_column("category", cells).reviews["category"].to_list() == expected
