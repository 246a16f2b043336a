"""Regenerate docs/product.png, the README's screenshot, from the sample and the current model."""

import tempfile
from pathlib import Path
from urllib.parse import urlencode

import reviewsift
from browser import open_dashboard
from reviewsift.settings import SAMPLE_PATH, get_resource_path

OUTPUT_PATH = Path(__file__).parents[1] / "docs/product.png"
PRODUCT = "Brindlewick Quickboil Kettle"


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        reviewsift.analyze(get_resource_path(SAMPLE_PATH)).save(directory, with_csv=False)
        with open_dashboard(Path(directory)) as (page, query):
            page.goto(f"/pros-and-cons?{query}&{urlencode({'product': PRODUCT})}")
            for selector in (".rs-panels", ".mark-symbol path", "[data-test-script-state=notRunning]"):
                page.locator(selector).first.wait_for()
            page.screenshot(path=OUTPUT_PATH, animations="disabled")
    print(f"Wrote {OUTPUT_PATH}")


if __name__ == "__main__":
    main()
