from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.browsers import program
from tests.web.sites import running_site

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)
# The boxes are still placed, painted and turned, and a test can read all of that.
UNDRAWN_BOXES = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(".world { visibility: hidden }");
    document.adoptedStyleSheets = [sheet];
}"""


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running_site(tmp_path, **options))


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture(scope="module")
def launch():
    """Starts the system's Chromium, with any further flags."""
    # The shell builds no tabs or toolbar round each window, which saves a second or two a test.
    path = program("chromium-headless-shell", "chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(
            executable_path=path, args=["--no-proxy-server", *flags]
        )


@pytest.fixture(scope="module")
def browser(launch):
    with launch() as started:
        yield started


@pytest.fixture
def visit(browser, serve, request):
    """Opens a view in a new window. An error in a script fails the test."""
    faults, is_sharp = [], request.node.get_closest_marker("sharp")

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    with ExitStack() as stack:

        def open_view(url, view=None, using=browser, width=1200, **options):
            # With no graphics card, drawing is most of a test's time.
            options.setdefault("reduced_motion", "reduce")
            options.setdefault("device_scale_factor", 1 if is_sharp else 0.25)
            size = {"width": width, "height": 800}
            page = stack.enter_context(using.new_context(viewport=size, **options)).new_page()
            if not is_sharp:
                page.add_init_script(UNDRAWN_BOXES)
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("console", note)
            page.goto(url)
            if view:
                page.get_by_role("link", name=view, exact=True).click()
                expect(page.get_by_role("region", name=view, exact=True)).to_be_visible()
            return page

        yield open_view
    assert not faults
