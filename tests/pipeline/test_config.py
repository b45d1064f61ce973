"""Configs and lists, as people write and save them."""

from itertools import islice

import pytest

from pipeline.config.load import load
from pipeline.config.starts import seeds
from pipeline.errors import ConfigError

GOOD = """site:
  name: Test
  base_url: https://example.com
  country: NO
levels:
  - name: list
    link_selector: a.go
  - name: details
    fields:
      - {name: name, selector: h1}
      - name: zip
        selector: .zip
        default: 02134
"""


@pytest.fixture
def saved(tmp_path):
    def save(content, *overrides):
        (path := tmp_path / "site.yaml").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return load(path, overrides)

    return save


def test_a_file_is_read_as_meant_however_it_was_saved(saved):
    config = saved(GOOD)
    assert (config.site.country, config.fields["zip"].default) == ("NO", "02134")
    windows = GOOD.replace("\n", "\r\n")
    assert saved(windows.encode("utf-8-sig")) == saved(windows.encode("utf-16")) == config
    assert saved(GOOD + "retry: null\noutput:\n  phone_format: E164\n") == config


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "link_selector",
            "link_selecter",
            "site.yaml:7: levels.0.link_selecter: unknown key 'link_selecter'; did you mean 'link_selector'?",
        ),
        (
            "a.go",
            "a[href",
            "site.yaml:7: levels.0.link_selector: 'a[href' is not a valid CSS selector; a bracket",
        ),
        ("a.go", "//a", "XPath"),
        ("a.go", "“a.go”", "curly quotes"),
        ("a.go", "#go", "site.yaml:6: levels.0: needs a link_selector"),
        (
            "default: 02134",
            "regex: (",
            "site.yaml:13: levels.1.fields.1.regex: '(' is not a valid regular expression",
        ),
        ("default: 02134", "type: phnoe", "did you mean 'phone'?"),
        ("default: 02134", "xpath: //a", "keep one"),
        (
            "default: 02134",
            "selector: p",
            "site.yaml:13: levels.1.fields.1.selector: this key is given twice",
        ),
        ("selector: .zip", "template: ${nmae}", "did you mean 'name'?"),
        ("selector: .zip", "xpath: //a[", "not valid XPath"),
        ("selector: .zip", "structured: a..b", "not valid JMESPath"),
        ("selector: h1", "selector: h1, h2", "a value that has a comma needs quotes"),
        ("name: zip", "name: record_id", "already has"),
        ("https://example.com", "https://example.com/?a=${x}", "goes under start_urls"),
        ("https://example.com", "example.com", "did you mean https://example.com?"),
        ("https://example.com", "https://ann:pw@example.com", "may not hold a password"),
        ("  country: NO", "\tcountry: NO", "site.yaml:4: invalid YAML"),
        ("country: NO", "country: Norway", "two-letter"),
        (
            "country: NO",
            "concurrency: many",
            "site.yaml:4: site.concurrency: expected a whole number, not 'many'",
        ),
        ("country: NO", "request_delay: {min: 3, max: 1}", "above max"),
        ("name: details", "name: details\n    depth: 2", "write depth: 1"),
        ("name: details", "name: details\n    renderer: browsr", "did you mean 'browser'?"),
        ("levels:", "dedup: {keys: [zap]}\nlevels:", "no field 'zap'"),
        ("levels:", "output: {formats: [xls]}\nlevels:", "did you mean 'xlsx'?"),
        (GOOD, "", "a YAML mapping"),
        ("default: 02134", "default: {{x}}", "site.yaml:13: levels.1.fields.1.default: a key must"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_fix(saved, old, new, message):
    with pytest.raises(ConfigError) as caught:
        saved(GOOD.replace(old, new))
    assert message in str(caught.value)


def nested_aliases(form):
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {form(f'*a{n}')}\n" for n in range(30)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#" * (2**20 + 1), "over 1 MiB"),
        ("a: [" + "1," * 500_000, "over 50,000 lines and commas"),
        ("a: &a [*a]", "refers to itself"),
        (nested_aliases(lambda alias: f"[{f'{alias},' * 9}]"), "aliases expand"),
        (nested_aliases(lambda alias: f"{{{f'<<: {alias}, ' * 9}}}"), "aliases expand"),
        (f"a: &a {'x' * 10_000}\nb: [{'*a,' * 2000}]", "aliases expand"),
    ],
    ids=["size", "dense", "cycle", "lists", "merges", "text"],
)
def test_a_config_past_a_limit(saved, content, message):
    with pytest.raises(ConfigError, match=message):
        saved(content)


def test_json_escapes_and_decomposed_accents(saved, tmp_path):
    assert saved(GOOD.replace("name: Test", r'name: "\ud83d\ude00"')).site.name == "😀"
    (tmp_path / "towns.csv").write_text("town\nKo\u0308ln\0\n")
    (seed,) = starts(saved, "{url: 'https://a.example/${town}', each: {town: {file: towns.csv}}}")
    assert seed.vars == {"town": "Köln"}


def test_null_is_absent_and_true_is_a_word(saved):
    config = saved(GOOD.replace("02134", "true"), "site.cookies={consent: true, old: null}")
    assert (config.fields["zip"].default, config.site.cookies) == ("true", {"consent": "true"})


def test_overrides(saved):
    config = saved(
        GOOD,
        "site.request_delay.min=5",
        "levels.list.link_selector=#go a",
        "output.formats=[jsonl]",
    )
    assert (
        config.site.request_delay.max,
        config.levels[0].link_selector,
        config.output.formats,
    ) == (5, "#go a", ["jsonl"])
    assert saved(GOOD).differences(config) == ["levels.0.link_selector", "output.formats"]
    with pytest.raises(ConfigError, match=r"command line \(site.concurency=2\).*'concurrency'"):
        saved(GOOD, "site.concurency=2")


def starts(saved, entry):
    return seeds(saved(GOOD.replace("base_url: https://example.com", f"start_urls: [{entry}]")))


A, B = "https://a.example/x,1;2", "https://b.example/"


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}",
        f"\ufeff\r\nOur list\r\n\r\n {A} \r\nHTTPS://B.EXAMPLE\r\n\r\n",
        f'Export of 2 rows,\nName,URL \n"A, Inc","{A}"\n,\nB,{B}\n',
        f'sep=;\nname;Url\nA;"{A}"\nB;b.example\n',
        f'1;"{A}"\n2;{B}\n',
        f"url\tname\n{A}\tCafé\n{B}\tB\n".encode("utf-16"),
        f"{A}\r{B}\r",
    ],
)
def test_url_lists(saved, tmp_path, content):
    (tmp_path / "urls.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert [seed.target.url for seed in starts(saved, "{file: urls.csv}")] == [A, B]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{A}\nnot a URL\n".encode(), "urls.csv:2: 'not a URL' is not a full"),
        (f"a,b\n{B},{B}\n".encode(), "several columns"),
        (f"url,name\n{B},Caf\xe9\n".encode("cp1252"), "not UTF-8"),
        (b"PK\x03\x04", "save it as CSV"),
        (b"url\n", "empty"),
        (f"Our list\nhtps://a.example/\n{B}\n".encode(), "urls.csv:2: 'htps://a.example/' is not"),
        (f"name,url\nA,{A}\nB,{B}\n".encode(), "urls.csv:2: this row has more cells"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(saved, tmp_path, content, message):
    (tmp_path / "urls.csv").write_bytes(content)
    with pytest.raises(ConfigError, match=message):
        list(starts(saved, "{file: urls.csv}"))


def towns(saved, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    entry = f"{{url: 'https://a.example/${{town}}', each: {{town: {{file: {name}}}}}}}"
    return [seed.vars["town"] for seed in starts(saved, entry)]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "Leeds\nYork\n", ["Leeds", "York"]),
        ("a.txt", "TOWN\nLeeds\n", ["Leeds"]),
        ("a.csv", "02134\n10001\n", ["02134", "10001"]),
        ("a.csv", 'town\n"Salem, OR"\n', ["Salem, OR"]),
    ],
)
def test_one_column_of_values(saved, tmp_path, name, content, expected):
    assert towns(saved, tmp_path, name, content) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "City\nLeeds\nYork\n", "a.csv:1: is 'City' a header.*`column: City`.*'town'"),
        ("a.txt", "ZIP code\n02134\n10001\n", "is 'ZIP code' a header"),
        ("a.txt", "town\nSalem, OR\nSalem, MA\n", "a.txt:2: this row has more cells"),
    ],
)
def test_a_column_that_could_be_read_two_ways_is_refused(saved, tmp_path, name, content, message):
    with pytest.raises(ConfigError, match=message):
        towns(saved, tmp_path, name, content)


def test_a_huge_series_is_never_held(saved):
    huge = "{range: [1, 1000000000000]}"
    found = starts(
        saved, f"{{url: 'https://a.example/${{a}}/${{b}}', each: {{a: {huge}, b: {huge}}}}}"
    )
    assert [seed.target.url for seed in islice(found, 2)] == [
        "https://a.example/1/1",
        "https://a.example/1/2",
    ]
