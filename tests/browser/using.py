"""What a person does on the page."""

from twopass.review import apply_plan


def item(page, title):
    return page.get_by_role("group", name=title, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def click(page, title, name):
    button(item(page, title), name).click()


def double_click(control):
    """Under remote control Firefox counts every click as a first, so there the second is made up."""
    if control.page.context.browser.browser_type.name != "firefox":
        control.dblclick()
        return
    control.hover()
    box = control.bounding_box()
    control.click()
    control.page.evaluate(
        """({ x, y, width, height }) => document.elementFromPoint(x + width / 2, y + height / 2)
            .dispatchEvent(new MouseEvent("click", { detail: 2, bubbles: true, cancelable: true }))""",
        box,
    )


def merge(page, title, into):
    item(page, title).get_by_role("button", name="…").click()
    page.get_by_role("dialog").get_by_role("searchbox").fill(into)
    page.locator("#choices button").first.click()


def titles(page):
    return [each.get_attribute("aria-label") for each in page.locator(".card > .item").all()]


def message(page):
    return page.locator("#message").inner_text()


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.id")


def plan_from(page):
    return download(page).read_text(encoding="utf-8")


def download(page):
    """It watches the folder, since Firefox does not tell Playwright of a download."""
    folder = page.context.browser.downloads
    before = set(folder.iterdir())
    page.get_by_role("button", name="Download plan").click()
    for _ in range(300):
        for path in set(folder.iterdir()) - before:
            if path.suffix not in (".part", ".crdownload") and path.stat().st_size:
                return path
        page.wait_for_timeout(50)
    raise AssertionError("nothing was downloaded")


def downloaded(page, result):
    return apply_plan(result, plan_from(page))


def load(page, plan, folder):
    (path := folder / "earlier.txt").write_text(plan, encoding="utf-8")
    page.evaluate("document.getElementById('message').replaceChildren()")
    page.locator("#file").set_input_files(path)
    page.locator("#message", has_text="earlier.txt").wait_for()
