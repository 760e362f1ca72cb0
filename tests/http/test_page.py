"""The dashboard in Chromium, against real workers."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from harness import samples
from harness.browser import chromium
from harness.waiting import until

pytestmark = pytest.mark.system
expect.set_options(timeout=30_000)

MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
POST = {"id": "odd", "source": "<b>odd</b>", "text": f"😡😡 The servce was terible {MARKUP}"}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Fails the test if a script throws, or the page asks another host for anything."""
    pages, faults = [], []

    def visit(worker, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(worker.url) or faults.append(request.url))
        page.goto(worker.url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="module")
def worker(service):
    """It has seen POST, and a few others."""
    rig, worker = service
    rig.send("posts", [POST, *samples.posts(6), {"text": "What a wonderful day. " * 30 + "The end."}])
    rig.drained()
    return worker


def odd_post(page):
    return page.locator("#feed li", has_text=POST["source"])


def test_the_charts_fill_with_the_workers_counts(worker, visit):
    page = visit(worker)
    expect(page.locator("#rate .hint")).to_contain_text("8 posts")
    expect(page.locator("#sentiment path.area")).to_have_count(3)
    expect(page.locator("#spelling path.line")).to_have_count(len(worker.samples("streamer_words_total")))
    errors, words = worker.metric("spelling_errors_total"), worker.metric("words_total")
    expect(page.locator("#error-rate .hint")).to_have_text(f"{errors:.0f} of {words:.0f} words")
    page.get_by_label("Source").select_option(POST["source"])
    expect(page.locator("#sentiment .legend")).to_contain_text("100%")
    page.locator("#spelling .plot").press("ArrowLeft")
    expect(page.locator("#spelling .legend")).to_contain_text(re.compile(r"at \d\d:\d\d:\d\d"))


def test_markup_stays_text_and_corrections_are_marked_in_place(worker, visit):
    page = visit(worker)
    expect(odd_post(page).locator(".text")).to_contain_text("😡😡 The servceservice was teribleterrible <script>")
    expect(odd_post(page).locator("del").first).to_have_text("servce")
    expect(page.locator("#spelling .legend")).to_contain_text(POST["source"])
    page.get_by_label("Try a text").fill(f"This is a really awful and horrible thing to do {MARKUP}")
    expect(page.locator("#verdict .text")).to_contain_text("<script>")
    assert page.locator("main script, main img, main bdi b").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_click_on_a_label_changes_the_revision_and_a_second_retracts(worker, visit):
    page, before = visit(worker), worker.model()
    (button := odd_post(page).get_by_role("button", name="positive")).click()
    expect(button).to_have_attribute("aria-pressed", "true")
    until(lambda: worker.model()["revision"] > before["revision"])
    expect(page.locator("footer")).to_contain_text("1 label learned")
    expect(page.locator("#accuracy .hint")).to_contain_text("On 1 label")
    button.click()
    until(lambda: worker.model()["checksum"] == before["checksum"])


def test_a_word_is_protected_by_keyboard_and_released(worker, visit):
    page = visit(worker)
    page.get_by_label("Try a text").fill("The servce was awful")
    expect(page.locator("#verdict .text")).to_have_text("The service was awful")
    expect(page.locator("#verdict mark", has_text="awful")).to_be_visible()
    page.get_by_role("button", name="Protect: servce").press("Enter")
    expect(page.locator("#verdict .text")).to_have_text("The servce was awful")
    expect(page.get_by_role("button", name="Protected: servce")).to_be_focused()
    page.reload()
    page.get_by_role("button", name="Protected: servce").press("Space")
    until(lambda: worker.json("/v1/enrich", {"text": "The servce was awful"})["corrections"])


def test_a_long_post_is_cut_until_asked_for(worker, visit):
    (post := visit(worker).locator("#feed li", has_text="What a wonderful day")).wait_for()
    expect(post).not_to_contain_text("The end.")
    post.get_by_role("button", name="Show all").click()
    expect(post).to_contain_text("The end.")


def test_on_a_touch_screen_the_feed_does_not_move_while_in_view(rig, visit):
    page = visit(rig.worker(), has_touch=True, is_mobile=True, viewport={"width": 360, "height": 700})
    rig.send("posts", [POST])
    odd_post(page).scroll_into_view_if_needed()
    place = odd_post(page).bounding_box()
    rig.send("posts", [{"text": "A later post"}])
    (newer := page.get_by_role("button", name="Show 1 new")).wait_for()
    assert odd_post(page).bounding_box() == place
    newer.tap()
    expect(page.locator("#feed li").first).to_contain_text("A later post")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_it_fits_and_passes_the_accessibility_rules(worker, visit, scheme, width):
    page = visit(worker, color_scheme=scheme, viewport={"width": width, "height": 800}, reduced_motion="reduce")
    page.locator("#verdict .meters").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()


def test_from_the_token_through_an_empty_feed_to_a_lost_worker_and_back(rig, visit):
    page = visit(worker := rig.worker("--http-token", "sésame"))
    for token, status in (("wrong", "Locked"), ("sésame", "Live")):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text(status)
        expect(page.get_by_text("That is not this worker’s token")).to_be_visible(visible=status == "Locked")
    expect(page.get_by_text("No posts yet")).to_be_visible()

    rig.send("posts", [POST])
    odd_post(page).hover()
    rig.send("posts", [{"text": "A later post"}])
    expect(page.get_by_role("button", name="Show 1 new")).to_be_visible()
    expect(page.locator("#feed li")).to_have_count(1)

    worker.stop()
    expect(page.locator("#status")).to_have_text("Disconnected")
    odd_post(page).get_by_role("button", name="negative").click()
    expect(page.locator("#toast")).to_contain_text("Not saved")
    page.mouse.move(0, 0)
    rig.worker("--http-token", "sésame", "--http-port", worker.port, wait=False)
    rig.send("posts", [{"text": "After the restart"}])
    expect(page.locator("#feed li").first).to_contain_text("After the restart")
    expect(page.locator("#status")).to_have_text("Live")
