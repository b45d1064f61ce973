"""Seeded property tests."""

from datetime import datetime
from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import urls
from pipeline.clean import TYPES, Setting, Unclean
from pipeline.extract.text import tidy
from tests.pipeline.test_dedup import merge
from tests.support.reading import value

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
word = st.text("abAB19-", min_size=1, max_size=4)
query = st.dictionaries(word, word, max_size=4)


def url(path, pairs):
    return urls.absolute(f"http://a.example/{path}?" + "&".join(f"{k}={v}" for k, v in pairs))


@seeded
@given(
    word,
    query,
    st.sampled_from(["utm_source", "gclid", "PHPSESSID"]),
    word,
    st.randoms(use_true_random=False),
)
def test_noise_order_and_anchors_do_not_change_a_page(path, pairs, noise, anchor, random):
    noisy = [*pairs.items(), (noise, anchor)]
    random.shuffle(noisy)
    plain = urls.identity(url(path, pairs.items()))
    assert urls.identity(f"{url(path, noisy)}#{anchor}") == plain == urls.identity(plain)


@seeded
@given(word, query, word, query)
def test_anything_else_does(path, pairs, other_path, other_pairs):
    same = (
        urls.Target(url(path, pairs.items())).key
        == urls.Target(url(other_path, other_pairs.items())).key
    )
    assert same == ((path, pairs) == (other_path, other_pairs))


@seeded
@given(st.text(st.characters(exclude_categories=["Cs"])), st.integers(0, 30))
def test_markup_inside_a_text_does_not_change_it(text, cut):
    clean = tidy(text)
    assert tidy(clean) == clean and "  " not in clean and "\0" not in clean
    html = f"<p>{escape(clean[:cut])}<script>x</script><b>{escape(clean[cut:])}</b></p>"
    assert value(html, selector="p") == (clean or None)


@seeded
@given(
    st.text("0123456789 ()+-/.,x@:abew٣²½", max_size=30),
    st.sampled_from(sorted(TYPES)),
    st.sampled_from(["US", "DE", "JP"]),
)
def test_a_cleaner_declines_but_never_fails(text, kind, country):
    try:
        found = TYPES[kind](
            text, Setting(country, "e164", "http://a.example/", datetime(2027, 1, 1))
        )
    except Unclean as error:
        assert str(error)
    else:
        assert all(isinstance(one, str | int | float) for one in found)


row = st.fixed_dictionaries(
    {"name": st.sampled_from(["Acme", "ACME", "Bolt"])},
    optional={
        "address": st.sampled_from(
            ["1 Elm St", "1 Elm Street, 02134", "1 Elm St, 02135", "2 Oak Rd"]
        ),
        "phone": st.sampled_from(["+1", "+2", "+1; +3"]),
        "email": st.sampled_from(["a", "b"]),
    },
)


@seeded
@given(st.lists(row, max_size=8), st.randoms(use_true_random=False))
def test_any_order_of_arrival_gives_the_same_records_and_loses_no_source(rows, random):
    merged = merge(*rows)
    assert merge(*rows, arrival=lambda made: random.sample(made, len(made))) == merged
    assert sorted(u for one in merged for u in one.record.sources) == [
        f"u{n}" for n in range(len(rows))
    ]
