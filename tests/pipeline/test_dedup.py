import pytest

from pipeline.assemble.records import Record
from pipeline.config.load import load
from pipeline.dedup.identity import Rule
from pipeline.dedup.merge import Candidate, merge_block

FIELDS = [
    {"name": name, "selector": "p"} for name in ("name", "address", "phone", "email", "licence")
]


def merge(*rows, dedup=None, arrival=None):
    rule = Rule(
        load(
            {
                "site": {"name": "s", "base_url": "http://s.example"},
                "levels": [{"name": "l", "fields": FIELDS}],
                "dedup": dedup,
            }
        )
    )
    made = [
        Record(f"{n:04x}", dict(row), [("", f"c{n}")], [f"u{n}"], "now", [], [])
        for n, row in enumerate(rows)
    ]
    blocks = {}
    for record in arrival(made) if arrival else made:
        candidate = Candidate.of(rule, record)
        blocks.setdefault(candidate.block or record.order, []).append(candidate)
    merged = [one for members in blocks.values() for one in merge_block(rule, members)]
    return sorted(merged, key=lambda one: one.record.order)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("Café Müller, Inc.", "1 North Elm Street"), ("CAFE MULLER INC", "1 N. Elm St."), True),
        (("A & B", "1 Elm St, Boston MA 02134"), ("A and B", "1 Elm St Boston, MA"), True),
        (("O'Brien", "1 Elm St, Leeds LS1 4AB"), ("O Brien", "1 Elm St, Leeds"), True),
        (("A", "Hauptstraße 5, 10115 Berlin"), ("A", "Hauptstr. 5 Berlin"), True),
        (("A", "1 Elm St, MA 02134-1234"), ("A", "1 Elm St, MA 02134"), True),
        (("A", "1 Elm St, MA 02134"), ("A", "1 Elm St, MA 02135"), False),
        (("A", "1 23rd St"), ("A", "12 3rd St"), False),
        (("A", "1 Elm St Suite 1200"), ("A", "1 Elm St Suite"), False),
        (("A", "12345 Elm St"), ("A", "Elm St"), False),
        (("A+ Plumbing", "1 Elm St"), ("A Plumbing", "1 Elm St"), False),
        (("कल", "1 Elm St"), ("कील", "1 Elm St"), False),
        (("東京", "1 Elm St"), ("大阪", "1 Elm St"), False),
        (("A", ""), ("A", ""), False),
        (("", "1 Elm St"), ("", "1 Elm St"), False),
    ],
)
def test_the_default_rule(one, other, same):
    rows = [
        {key: text for key, text in zip(("name", "address"), row, strict=True) if text}
        for row in (one, other)
    ]
    assert len(merge(*rows)) == (1 if same else 2)


ACME = {"name": "Acme", "address": "1 Elm St"}


def test_the_fullest_wins_and_the_others_fill_its_gaps():
    (merged,) = merge(
        ACME | {"name": "ACME", "licence": "7"}, ACME | {"phone": "+1", "email": "a@b.example"}
    )
    assert merged.record.values == ACME | {"phone": "+1", "email": "a@b.example", "licence": "7"}
    assert (merged.record.places, merged.record.sources) == ([("", "c0"), ("", "c1")], ["u1", "u0"])
    assert merged.notes[0].dropped == {"name": "ACME"}


def test_differing_phones_stay_apart_and_none_bridges_them():
    merged = merge(ACME, ACME | {"phone": "+1"}, ACME | {"phone": "+2"})
    assert [one.members for one in merged] == [2, 1]
    assert merged[1].notes[0].action == "kept apart"


def test_keys_are_the_whole_rule():
    rows = (
        ACME | {"licence": "a-1", "phone": "+1"},
        {"name": "B", "licence": "A-1", "phone": "+2"},
        ACME,
        ACME,
    )
    assert [one.members for one in merge(*rows, dedup={"keys": ["licence"]})] == [2, 1, 1]
    assert len(merge(*rows, dedup=False)) == 4
