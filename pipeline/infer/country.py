"""The country of a site whose domain does not tell."""

import re
from collections.abc import Sequence

import phonenumbers
from babel import Locale

from pipeline import urls
from pipeline.config.site import country_of
from pipeline.infer import facts
from pipeline.infer.sample import Sample

_MOST = 0.7
_LANGUAGES = {"ja": "JP", "ko": "KR", "zh": "CN", "cs": "CZ", "da": "DK", "sv": "SE", "el": "GR"}
_LANGUAGES |= {"uk": "UA", "vi": "VN", "he": "IL", "nb": "NO", "fa": "IR", "et": "EE", "sl": "SI"}
_LANGUAGES |= {"no": "NO", "ms": "MY", "sr": "RS", "ca": "ES", "ka": "GE", "sq": "AL", "hi": "IN"}
_LANGUAGES |= {
    code: code.upper()
    for code in "de fr it es pt nl pl ru tr fi hu ro bg hr sk id th lt lv is mk az".split()
}


def other_country(page: Sample, phones: Sequence[str], whereabouts: Sequence[str]) -> str | None:
    """None if the default suits the page's language and its phone numbers.

    `whereabouts` are the records' addresses and websites, which may suggest a country.
    """
    default = country_of(page.url)
    if default != "US":
        return None
    language, *tags = re.split("[-_]", page.language)
    regions = [tag.upper() for tag in tags if len(tag) == 2] + ["TW"] * ("hant" in tags)
    stated = next(iter(regions), _LANGUAGES.get(language, ""))
    codes = re.findall(r"(?:tel:|>\s*)(\+\d[\d ()-]{8,})", page.page.text)[:3]
    hrefs = (node.attributes["href"] or "" for node in page.document.tree.css('a[href^="http"]'))
    linked = map(country_of, filter(None, map(urls.absolute, hrefs)))
    hinted = dict.fromkeys([*(_region(number) for number in (*phones, *codes)), *linked])
    hinted |= dict.fromkeys(map(_suggested, whereabouts))
    # A number with its prefix needs no country, and says little about those without one.
    phones = [number for number in phones if "+" not in number] or phones
    valid = {
        option: sum(_region(number, option) == option for number in phones)
        for option in (stated, default, *hinted)
        if option in phonenumbers.SUPPORTED_REGIONS
    }
    # Some numbers of any country are valid in others, and a wrong prefix garbles them.
    fitting = [c for c in valid if c in (stated, default) or valid[c] > _MOST * len(phones)]
    best = max(fitting, key=valid.__getitem__)
    return None if best == default else best


def _suggested(whereabouts: str) -> str:
    if url := urls.absolute(whereabouts):
        return country_of(url)
    last = whereabouts.rpartition(",")[2].strip()
    named = (code for code, name in Locale("en").territories.items() if name == last)
    return "GB" if re.search(facts.BRITISH_POSTCODE, whereabouts) else next(named, last)


def _region(number: str, country: str | None = None) -> str:
    try:
        parsed = phonenumbers.parse(number, country)
    except phonenumbers.NumberParseException:
        return ""
    is_valid = phonenumbers.is_valid_number(parsed)
    return (is_valid and phonenumbers.region_code_for_number(parsed)) or ""
