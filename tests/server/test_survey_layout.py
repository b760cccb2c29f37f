"""The survey's report in a browser."""

from itertools import product

from surveys import model_file, sheet

from maizescan import Model
from maizescan.survey import run_survey

FIELDS = ("North", "Thelongestfieldnamewithoutanyspaceinit")
VARIETIES = ("B", "CML444/CML442//CKDHL0323/CML444/CML442//CKDHL0323")
A4_WIDTH = 688  # pixels between the margins


def test_on_a_phone_and_on_paper_nothing_is_cut_or_too_small(tmp_path, browser):
    rows = [
        {"kind": "rust" if plot <= visit else "healthy", "field": field, "date": f"2026-06-{visit}0"}
        | {"plot": plot, "variety": VARIETIES[plot % 2], "latitude": 1, "longitude": 36}
        for field, visit, plot in product(FIELDS, (1, 2), range(4))
    ]
    model = Model(model_file(tmp_path / "model.onnx"))
    run_survey(sheet(tmp_path, rows), tmp_path / "out", model=model, severity=False, thresholds=5)
    page = browser.new_page()
    page.goto((tmp_path / "out/report.html").as_uri())
    for media, width, least in (("screen", 390, 11), ("print", A4_WIDTH, 9)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        sizes = page.eval_on_selector_all(
            "body *:not(.up, .down)", "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
        )
        assert min(sizes) >= least
