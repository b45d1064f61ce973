"""What is made of a single page."""

import pytest

from pipeline.extract.htmldoc import HtmlDocument
from pipeline.infer.lists import find_lists
from pipeline.infer.naming import is_generated
from pipeline.infer.pagers import next_link

HERE = "https://example.com/list?page=2"


@pytest.mark.parametrize(
    "html",
    [
        '<link rel="next" href="?page=3">',
        '<a href="?page=1">‹</a><a href="?page=3">›</a><a href="?page=9">»</a>',
        '<a href="?page=1">Назад</a><a href="?page=3">Далее</a>',
        '<a href="?page=1">上一页</a><a href="?page=3">下一页</a><a href="?page=9">末页</a>',
        '<a href="?page=3"><img src="a.gif" alt="Suivant"></a>',
        '<a href="?page=3" aria-label="Próxima página"><svg></svg></a>',
        '<p><a href="?page=1">1</a> <b>2</b> <a href="?page=3">3</a> <a href="?page=9">9</a></p>',
        '<p><b>2</b> <a href="?page=3" class="active">3</a> <a href="?page=4" class="active">4</a>',
        '<a href="javascript:;" rel="next" data-href="?page=3"></a>',
        '<a href="?page=1">Newer</a><a href="?page=3">« Older</a>',
        '<div class="calendar"><a href="?month=5">Next</a></div><a href="?page=3">→</a>',
    ],
)
def test_the_next_link_is_found(html):
    assert next_link(HtmlDocument(html, HERE)).url == "https://example.com/list?page=3"


@pytest.mark.parametrize(
    "html",
    [
        '<p class="pager"><a href="?page=1">Previous</a> <a href="?page=1">1</a> <b>2</b></p>',
        '<a href="/company/next-day-couriers">Next Day Couriers</a>',
        '<p class="pager"><a href="?month=5" title="Next month">»</a></p>',
        '<p class="pager"><a class="next" href="/day/2030-01-02">Next</a></p>',
        '<a href="#" class="next">Next</a>',
        '<a href="https://other.example/?page=3">Next</a>',
    ],
)
def test_other_links_are_not_taken_for_it(html):
    assert next_link(HtmlDocument(html, HERE)) is None


def test_generated_names_are_told_from_chosen_ones():
    generated = ["css-1x2y3z", "sc-bdVaJa", "Card_title__3xK9a", "xkqzpw", "post-1234", "md:flex"]
    chosen = ["business-name", "listingCard", "card__title", "address", "h1", "text", "next"]
    assert [name for name in generated + chosen if is_generated(name)] == generated


def test_content_lists_come_before_longer_menus():
    menu = "".join(
        f'<li><a href="/{n}">A rather long topic, number {n}</a></li>' for n in range(30)
    )
    cards = "".join(f"<div><h3>Firm {n}</h3>{'<p>Open</p>' * (n % 2)}</div>" for n in range(4))
    page = f"<nav><ul>{menu}</ul></nav><main><div><form></form><hr><img></div>{cards}</main>"
    lists = find_lists(HtmlDocument(page, HERE))
    assert [(run.container.tag, len(run.items), run.is_navigation) for run in lists] == [
        ("main", 4, False),
        ("ul", 30, True),
    ]
