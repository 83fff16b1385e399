import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support import EXAMPLES
from treeling import corpus, view

MARKUP = "<img/src=x/onerror=window.hit=1><b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """It fails the test if it loads anything from elsewhere, or if a script fails."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda r: r.url.startswith((server, "blob:", "file:")) or faults.append(r.url)
    )
    page.goto(server)
    yield page
    page.close()
    assert faults == []


def submit(page, text):
    page.get_by_role("textbox").fill(text)
    page.get_by_role("button", name="Parse").click()


def test_paste_see_and_download(page, parser):
    text = "Иван пие чай.\n\nئەلى كەلدى."
    submit(page, text)
    expect(page.locator("svg")).to_have_count(2)
    expect(page.get_by_role("status")).to_contain_text("2 sentences")
    first, second = (
        page.locator("text", has_text=word).bounding_box() for word in ("ئەلى", "كەلدى")
    )
    assert first["x"] > second["x"] + second["width"]
    with page.expect_download() as download:
        page.get_by_text("Download CoNLL-U").click()
    expected = "".join(map(str, parser.annotate(corpus.from_text(text), confidence=True)))
    assert download.value.path().read_text(encoding="utf-8") == expected


def test_a_refusal_is_shown_as_text_in_place_of_the_old_result(page):
    submit(page, "Иван спи.")
    expect(page.locator("svg")).to_have_count(1)
    submit(page, f"# sent_id = {MARKUP}\n1\tword\t_")
    expect(page.get_by_role("status")).to_contain_text(MARKUP)
    expect(page.locator("svg, img")).to_have_count(0)
    expect(page.get_by_text("Download CoNLL-U")).to_be_hidden()


def test_markup_shows_as_text(page, tmp_path):
    def check():
        expect(page.locator("svg text", has_text=MARKUP)).to_have_count(1)
        expect(page.locator("figcaption")).to_contain_text(f"note {MARKUP}")
        expect(page.locator("img, b")).to_have_count(0)

    sentence = corpus.from_words([MARKUP, "спи"], MARKUP)
    sentence = sentence.annotated(comments=f"{sentence.comments}# note {MARKUP}\n")
    submit(page, str(sentence))
    check()
    view.draw([sentence], tmp_path / "trees.html")
    page.goto((tmp_path / "trees.html").as_uri())
    check()


def test_glosses_show_and_features_on_request(page):
    submit(page, str(next(corpus.read(EXAMPLES / "story-analysed.conllu"))))
    expect(page.locator("svg text", has_text="house-LOC")).to_have_count(1)
    expect(page.locator("figcaption")).to_contain_text("A small girl slept in a house.")
    expect(page.locator("svg text", has_text="Case=Loc")).to_have_count(0)
    page.get_by_label("Features").check()
    expect(page.locator("svg text", has_text="Case=Loc")).to_have_count(1)
