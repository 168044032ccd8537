"""The page, in headless Chromium."""

import shutil

import pytest
from helpers import ARTICLE, FEES, FLOOD, ScriptedBackbone, list_linker
from playwright.sync_api import expect, sync_playwright

from nutgraf import Summarizer

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
MARKUP = 'Ana Lund wrote </script><img src=x onerror="document.title=1"> & $data in Oslo.'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console",
        lambda message: "Content Security" in message.text and faults.append(message.text),
    )
    page.on(
        "request", lambda r: r.url.startswith(("http://127.0.0.1", "file:")) or faults.append(r.url)
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def app(page, serve, tiny):
    client, _ = serve(Summarizer(ScriptedBackbone(tiny, f"{FLOOD} {FEES}"), list_linker()))
    page.goto(str(client.base_url))
    return page


def summarize(page, text):
    page.get_by_label("Text", exact=True).fill(text)
    page.keyboard.press("Control+Enter")


def test_by_keyboard_from_text_to_evidence_to_focus(app):
    summarize(app, f"😀😀 {ARTICLE}")
    app.locator(".sentence").first.focus()
    expect(app.locator(".evidence.lit")).to_have_text(FLOOD)
    app.keyboard.press("Tab")
    expect(app.locator(".evidence.lit")).to_have_text(FEES)
    okafor = app.locator(".source").get_by_role("button", name="Ruth Okafor")
    okafor.press("Enter")
    expect(app.locator(".summary")).to_contain_text("Okafor")
    expect(okafor).to_be_focused()
    app.get_by_role("button", name="About Ruth Okafor").click()
    expect(app.locator(".summary")).to_have_text(f"{FLOOD} {FEES}")


def test_the_length_control(app):
    summarize(app, ARTICLE)
    app.locator(".mention", has_text="Ruth Okafor").click()
    expect(app.locator(".summary")).to_contain_text("Okafor")
    with app.expect_request("**/summarize") as asked:
        app.get_by_role("slider").press("ArrowRight")
    assert (asked.value.post_data_json["max_words"], asked.value.post_data_json["focus"]) == (
        20,
        "Ruth Okafor",
    )


def test_a_dropped_file_and_a_bad_one(app):
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    app.evaluate(drop, ["a.md", f"# News\n\n{ARTICLE}"])
    expect(app.locator(".summary")).to_contain_text(FLOOD)
    app.evaluate(drop, ["a.pdf", "nothing"])
    expect(app.get_by_role("alert")).to_contain_text("not a PDF")


def test_checking(app):
    app.get_by_role("tab", name="Summarize").press("ArrowRight")
    app.get_by_label("Summary to check").fill("😀 Seawater flooded 36 homes.")
    summarize(app, ARTICLE)
    expect(app.locator(".summary mark")).to_have_text("36")


def test_a_phone_in_the_dark(app):
    app.set_viewport_size({"width": 360, "height": 700})
    app.emulate_media(color_scheme="dark")
    summarize(app, f"{ARTICLE} {'x' * 200}")
    app.locator(".sentence").first.click()
    expect(app.locator("blockquote")).to_be_visible()
    expect(app.locator("svg text").first).to_be_visible()
    expect(app.locator("body")).to_have_css("background-color", "rgb(21, 23, 26)")
    assert app.evaluate("document.documentElement.scrollWidth") <= 360


def test_markup_stays_text_in_the_file(page, command, tiny_folder, tmp_path):
    (tmp_path / "<b>.txt").write_text(MARKUP)
    (tmp_path / "b.txt").write_text(ARTICLE)
    arguments = ["<b>.txt", "b.txt", "--together", "--html", "out.html", "--model", tiny_folder]
    assert [command("summarize", *arguments)[0] for _ in range(2)] == [0, 2]
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".source h3")).to_have_text(["<b>.txt", "b.txt"])
    expect(page.locator(".source")).to_contain_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)
    page.locator(".sentence").last.hover()
    expect(page.locator(".evidence.lit")).to_have_text(page.locator(".sentence").last.inner_text())
    expect(page.get_by_label("Oslo on Wikipedia").first).to_have_attribute(
        "href", "https://en.wikipedia.org/wiki/Oslo"
    )


def test_markup_stays_text_in_a_notebook(page, tiny_summarizer):
    page.set_content(tiny_summarizer.summarize(MARKUP)._repr_html_())
    expect(page.frame_locator("iframe").locator(".summary")).to_have_text(MARKUP)
    assert page.locator("body *").count() == 1
