"""Uses the pages with a profile of transpose.cl: one of the same build, and one of llc's."""

import sys

from drive_page import Page, open_page
from selenium.webdriver import Keys


def find_the_conflicts(page: Page) -> None:
    page.click("#profile th button", "Bank conflicts")
    page.press("o", Keys.HOME)
    assert page.texts("#profile tr.marked .where") == ["transpose.cl:11"]
    assert "conflicting = tile" in page.chosen("source")
    assert page.texts('#source [aria-selected="true"] .gutter > :last-child') == ["100%"]


def main() -> None:
    with open_page(sys.argv[1]) as page:
        find_the_conflicts(page)
        page.click("#profile th button", "Uncoalesced")
        page.click("#profile tbody tr", "across = in")
        (load,) = (line for line in page.texts("#assembly .line") if "100%" in line)
        assert "global_load_b32" in load

        page.load(sys.argv[2])
        find_the_conflicts(page)
        assert "another build" in page.texts("#profile header")[0]
        assert not any("%" in figure for figure in page.texts("#assembly .gutter"))


if __name__ == "__main__":
    main()
