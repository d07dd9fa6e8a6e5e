"""Uses the page made from page.cl as a reader would: by keyboard, then with the mouse."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

NAME = "</script><img src=x onerror=document.title=1><!--"


class Page:
    def __init__(self, browser: webdriver.Chrome) -> None:
        self.browser = browser

    def load(self, path: str) -> None:
        self.browser.get(Path(path).absolute().as_uri())

    def all(self, selector: str) -> list[WebElement]:
        return list(self.browser.find_elements(By.CSS_SELECTOR, selector))

    def settle(self) -> None:
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def click(self, selector: str, text: str = "") -> None:
        next(each for each in self.all(selector) if text in each.text).click()
        self.settle()

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()
        self.settle()

    def press_until(self, key: str, selector: str, text: str) -> None:
        for _ in range(30):
            if text in "".join(self.texts(selector)):
                return
            self.press(key)
        raise AssertionError(f"{selector} never holds {text}")

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return list(self.browser.execute_script(script, selector))

    def chosen(self, pane: str) -> str:
        (text,) = self.texts(f'#{pane} [aria-selected="true"] code')
        return text

    def background(self) -> str:
        return str(self.all("body")[0].value_of_css_property("background-color"))


def open_by_keyboard(page: Page) -> None:
    assert page.texts("tbody a")[:3] == ["plain", "exits", NAME]
    page.press("/", "onerror")
    assert page.texts("tbody a")[0] == NAME and "plain" not in page.texts("tbody a")
    page.press_until(Keys.TAB, "a:focus", NAME)
    page.press(Keys.ENTER)
    WebDriverWait(page.browser, 60).until(lambda browser: browser.title.startswith(NAME))


def follow_remarks(page: Page) -> None:
    page.press("r", Keys.HOME)
    page.press_until(Keys.ARROW_DOWN, '#remarks [aria-expanded="true"]', "divergent-loop")
    assert "while (lane > 1)" in page.chosen("source")
    assert "br i1" in page.chosen("ir")
    assert "exec" in page.chosen("assembly")
    assert page.all('.block.forks.parting[aria-selected="true"]') and page.all(".flow.back")
    page.all("#remarks .detail .where")[-1].click()
    assert "get_local_id" in page.chosen("source")


def choose_lines(page: Page) -> None:
    page.press("s", Keys.ARROW_DOWN)
    assert page.chosen("source").endswith("</script><script>document.title = 1</script>")
    page.press(Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    assert "12345" in page.chosen("source")
    assert any("mul nsw" in line for line in page.texts("#ir .marked code"))
    assert any("global_load" in line for line in page.texts("#assembly .marked code"))
    assert not any("global_store" in line for line in page.texts("#assembly .marked code"))

    page.click("#ir .line", "load i32")
    assert any("global_load" in line for line in page.texts("#assembly .marked code"))
    page.press("a", "/", "global_store", Keys.ENTER, Keys.ESCAPE)
    assert "store i32" in page.chosen("ir") and "total ^ k" in page.chosen("source")

    page.press(Keys.END)
    assert page.chosen("assembly") == "s_endpgm"
    assert len(page.all("#assembly .line")) < 100, "only the lines in view are drawn"


def use_chart_and_graph(page: Page) -> None:
    assert "16 waves" in page.texts("#chart text") and page.all("#chart .band")
    page.press("c", Keys.HOME, Keys.ARROW_RIGHT)
    assert page.all("#chart .plot")[0].get_attribute("aria-valuenow") == "2"
    assert page.texts("#assembly .line code")[2] == page.chosen("assembly")
    page.press("g", Keys.ARROW_DOWN, "f")
    assert page.all("#block-1")[0].get_attribute("aria-selected") == "true"
    assert not page.all("#chart")[0].is_displayed()
    page.click(".block.parting")
    page.press(Keys.ESCAPE)
    assert any("12345" in line for line in page.texts("#source .marked code"))


def follow_long_edge(page: Page) -> None:
    page.press("[")
    WebDriverWait(page.browser, 60).until(lambda browser: browser.title.startswith("exits"))
    label = page.texts(".jump")[0]
    page.click(".jump")
    assert page.all(f'#block-{label[1:]}[aria-selected="true"]')


def change_theme(page: Page) -> None:
    light = page.background()
    dark_scheme = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark_scheme)
    page.settle()
    assert page.background() != light
    page.press("t")
    assert page.background() == light


@contextmanager
def open_page(path: str) -> Iterator[Page]:
    """Fails at the end if the page has logged anything, or fetched anything."""
    options = webdriver.ChromeOptions()
    for flag in "headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage":
        options.add_argument(f"--{flag}")
    options.add_argument("--window-size=1440,1000")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options=options, service=Service("/usr/bin/chromedriver")) as browser:
        page = Page(browser)
        page.load(path)
        yield page
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        assert browser.get_log("browser") == []


def main() -> None:
    with open_page(sys.argv[1]) as page:
        open_by_keyboard(page)
        follow_remarks(page)
        choose_lines(page)
        use_chart_and_graph(page)
        change_theme(page)
        assert page.browser.title.startswith(NAME)
        follow_long_edge(page)
        assert not page.all("img") and len(page.all("script")) == 2


if __name__ == "__main__":
    main()
