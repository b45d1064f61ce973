"""Recognises a phone, an address or a price by its looks."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from pipeline import urls
from pipeline.extract import text
from pipeline.extract.htmldoc import previous_element
from pipeline.infer import links, vocabulary
from pipeline.infer.furniture import Zone, names, words
from pipeline.infer.sample import HEADINGS, Sample, elements, plain

# These are written into configs, for a value that shares its element with other text.
_OPEN = r"\((?=\+?\d{1,5}\))"  # around an area code, not around the whole number
PHONE = rf"(?:{_OPEN})?\+?\d(?:[\d )./-]|{_OPEN}){{6,}}\d"
# No postcode or date has this many digits.
LONG_PHONE = rf"(?:{_OPEN})?\+?\d(?:(?:[ )./-]|{_OPEN}){{0,3}}\d){{9,}}"
ADDRESS = (
    r"\b\d[\w/-]* \w[^\n;|()]{5,120}?\b(?:[A-Z]{2},? \d{5}(?:-\d{4})?|[A-Z]\w{1,3} \d[A-Z]\w)\b"
)
EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_NOT_A_PHONE = re.compile(
    r"(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{2,4})(?: \d\d?)?"
    r"|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d"
    r"|\d{5}-\d{4}|\d+\.\d+|\d\d?\.\d\d ?- ?\d\d?\.\d\d|.*(?:\b\d\b\D+){3}.*"
    r"|[\d.]{1,5}(?: / [\d.]{1,5}){2,}"
)
_SPELT_PHONE = re.compile(
    r"\(\d{2,5}\) ?\d|\+\d|\d{3}[-.]\d{3}[-.]\d{4}"
    r"|\b0\d{1,4}[ /-]\d{3,4}[ -]?\d{3,4}\b|\b0\d(?:[ .]\d\d){4}\b"
)
_STREET = re.compile(
    r"\d[\w/-]*,? (?:[\w.'’-]+ ){0,4}(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln"
    r"|lane|way|hwy|highway|pkwy|parkway|ct|court|pl|place|plaza|sq|square|terrace|close"
    r"|crescent|circle|trail|pike|row|broadway)\b|\bp\.? ?o\.? box \d"
    r"|(?:stra(?:ß|ss)e|str\.|weg|platz|gasse|allee|straat|laan|plein"
    r"|gatan|gata|gate|vägen|vej|vei|veien|katu|utca|ulice) ?\d"
    r"|\d,? (?:rue|avenue|boulevard|chemin|route|place|impasse|quai)\b"
    r"|\b(?:calle|avenida|avda|av|calz|calzada|carrer|rua|via|viale|piazza|corso|ul|ulica|jalan|jl|ул|улица|проспект)"
    r"\b[. ][^\d]{2,40}\d|\d丁目|[路街道]\d+[号號]|[로길] ?\d+",
    re.IGNORECASE,
)
BRITISH_POSTCODE = r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
_POSTCODE = re.compile(
    BRITISH_POSTCODE + r"|\b[A-Z]{2},? \d{5}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"
    r"|(?:^|, )(?:\d{5}|\d\d-\d{3}|\d{4}-\d{3}|\d{4} ?[A-Z]{2}) [A-ZÀ-Ý][a-zà-ÿ]|〒"
    r"|\d\w?, \d{4} [A-ZÀ-Ý][a-zà-ÿ]|\b[A-Z]{2,3} \d{4}$"
    r"|,.*, [A-Z][A-Za-z ]+ (?:- )?\d{6}\b|\b\d{5}-\d{3}\b|\bC\.? ?P\.? \d{4,5}\b"
)
_CURRENCY = (
    r"\b[A-Z]{1,2}\$|[$€£¥₹₽₺₫₩₴₱₪฿]|[万萬만]?[円元원]|\b(?:USD|EUR|GBP|CHF|BYN|INR|CAD|AUD|NZD|JPY|CNY|MXN|BRL|PLN|CZK|HUF|SEK|NOK|DKK"
    r"|ZAR|AED|KES|IDR|VND|kr|zł|Kč|Rs|Rp|руб|грн)\b\.?"
)
_PRICE = re.compile(rf"(?:{_CURRENCY}) ?\d[\d.,]*|\d[\d., ]* ?(?:{_CURRENCY})")
_SUM = re.compile(r"\b\d{1,3}(?:\.\d{3})+,\d\d\b")
_RATE = re.compile(r"(?i)^(?:from|ab|desde|от) | ?(?:/|\bper\b) ?[^\W\d]+\.?$")
_ELSEWHERE = re.compile(
    r"(?:^|\.)(?:facebook|fb|twitter|x|instagram|linkedin|youtube|youtu|pinterest|tiktok|whatsapp|wa"
    r"|t|vk|reddit|google|goo|apple|bing|waze|openstreetmap|yelp|tripadvisor|addthis|addtoany"
    r"|bsky|threads|wikipedia)"
    r"\.(?:com?\.)?\w+$"
)
_PASSES_ON = re.compile(r"(?i)[?&](?:url|u|link)=https?(?::|%3A).*&(?:title|t|text)=")  # to share
_ERRAND = re.compile(r"(?:\w+ )?(?:sources?|download|tickets?)(?: now| pdf)?")  # a link's words
_BYLINE = re.compile(r"(?i)^(?:posted|published|last updated)\b.{0,30}\d{4}|\b\d+ min\w* read\b")
_OTHER_PRICE = {"old", "was", "compare", "original", "strike", "subtotal", "shipping"}
_CODE = re.compile(r"(?i)\b(?:sku|isbn|ean|gtin|upc|\w*code|id|ref|model|licen[cs]e|vat)\b|[🪪🆔#]")
_PREFIXED = re.compile(r"[A-Z]{3,}[:-]\d+")  # a code, unless the letters say "phone"
_PIN = re.compile(r"map-?(?:marker|pin)|location|geo-alt")
_TOWN = re.compile(r"[A-Z][A-Za-z .'-]+, [A-Z]{2}")
_PICTURE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|svg)(?:$|\?)")
_LONGEST_ADDRESS, _SHORTEST_DESCRIPTION = 200, 40


def has_phone(value: str) -> bool:
    return any(
        7 <= sum(map(str.isdigit, run)) <= 26 and not _NOT_A_PHONE.fullmatch(run)
        for run in re.findall(PHONE, value)
    )


def is_external(page: Sample, url: str) -> bool:
    """A copy of a site on another host still links to the original, which is no one's website."""
    home = page.canonical
    return not page.scope.allows(url) and not (home and urls.host(home) == urls.host(url))


def outward_url(page: Sample, link: LexborNode) -> str | None:
    """Where the link leads, if that is another site."""
    url = page.document.resolve(_href(link)) if "//" in _href(link)[:8] else None
    return url if url is not None and is_external(page, url) else None


def is_profile(url: str) -> bool:
    """Whether it lies on a social network, a map or a review site."""
    return bool(_ELSEWHERE.search(url.partition("//")[2].partition("/")[0]))


def is_plausible(role: str, page: Sample, value: str) -> bool:
    """Whether a field of this role could have the value."""
    if role == "phone":
        return has_phone(value) and len(value) < 80
    if role == "email":
        return bool(re.search(EMAIL, value))
    if role == "website":
        if re.fullmatch(rf"(?:mailto:)?{EMAIL}", value):
            return False
        url = urls.absolute(value if "//" in value else f"https://{value}")
        return bool(url and "." in urls.hostname(url) and is_external(page, url))
    if role == "price":
        return bool(re.search(r"\d", value)) and len(value) < 60
    if role == "address":
        return len(value) <= 2 * _LONGEST_ADDRESS and not re.fullmatch(rf"{PHONE}|{EMAIL}", value)
    return role != "name" or len(value) <= 200


def is_named(role: str, node: LexborNode) -> bool:
    named = f"{names(node)} {node.attributes.get('itemprop') or ''}"
    return not vocabulary.CLASS_WORDS[role].isdisjoint(words(named))


def _phone(page: Sample, node: LexborNode, own: str) -> float:
    if _href(node).startswith("tel:"):
        return 4
    if not has_phone(own) or re.search(r"(?i)fax|isbn|sku", f"{own[:8]} {names(node)}"):
        return 0
    if not has_phone(_SUM.sub("", _PRICE.sub("", own))):
        return 0  # a large sum, with points between its thousands
    is_announced = vocabulary.LABELS["phone"].match(plain(own)) or is_named("phone", node)
    rest = re.sub(PHONE, "", own)
    is_alone = len(rest) < 12 and sum(map(str.isdigit, own)) >= 9 and not _is_a_code(node, rest)
    is_alone &= not _PREFIXED.fullmatch(own)
    is_spelt = bool(_SPELT_PHONE.search(own))
    return (2 * bool(is_announced) + is_alone + is_spelt) * (len(own) < _LONGEST_ADDRESS)


def _is_a_code(node: LexborNode, around: str) -> bool:
    """By the words or the sign that stand with a bare number."""
    before = previous_element(node)
    label = text.text(before) if before is not None else text.own_text(node.parent or node)
    return bool(_CODE.search(around + label * (len(label) < 30)))


def _email(page: Sample, node: LexborNode, own: str) -> float:
    if re.match(r"mailto:[^?]", _href(node)):
        return 4
    found = re.search(EMAIL, own) if len(own) < _LONGEST_ADDRESS else None
    return 2 + (found[0] == own) if found else 0


def _website(page: Sample, node: LexborNode, own: str) -> float:
    if node.tag != "a":
        return 2 if re.fullmatch(r"(?:https?://|www\.)\S+", own) and not _is_in_link(node) else 0
    if (url := outward_url(page, node)) is None or _PICTURE.search(url):
        return 0
    shown = text.text(node) or node.attributes.get("title") or ""
    host = urls.hostname(url).removeprefix("www.")
    icons = [own for own in node.iter() if own.is_element_node and not own.text(strip=True)]
    is_marked = any(is_named("website", own) for own in (node, *icons))
    is_marked &= not host.endswith("openstreetmap.org")  # a globe also stands for a map
    if vocabulary.LABELS["website"].fullmatch(plain(shown)) or is_marked:
        return 4
    if _ELSEWHERE.search(host) or _PASSES_ON.search(url) or _ERRAND.fullmatch(plain(shown)):
        return 0
    is_in_content = page.zones.of(node) == Zone.CONTENT
    return (
        is_in_content + 2 * (host in shown.lower()) + bool(re.search(r"(?i)visit|website", shown))
    )


def _address(page: Sample, node: LexborNode, own: str) -> float:
    is_pinned = "," in own and bool(re.search(r"\d", own)) and _has_pin(node, own)
    is_marked = node.tag == "address" or is_named("address", node) or is_pinned
    is_marked |= node.tag in ("p", "li") and _is_labelled("address", node)
    if node.tag == "address" and node.css_first("[rel=author], [property=author]") is not None:
        return 0  # the tag also serves for a byline
    shown = text.text(node) if is_marked else own
    if node.tag in ("p", "li") and has_phone(own) and re.search(ADDRESS, own):
        return 2  # an entry in running text
    if not 8 <= len(shown) <= _LONGEST_ADDRESS or node.tag in HEADINGS[:2] or "@" in shown[:30]:
        return 0
    # A sentence may mention a street.
    if not is_marked and len(re.findall(r"\b[a-z]{3,}\b", shown)) > 6 + 2 * shown.count(","):
        return 0
    is_mapped = bool(re.search(r"maps", _href(node)) and re.search(r"\d.*,|,.*\d", shown))
    return 3 * is_marked + 2 * is_mapped + placing(shown)


def placing(value: str) -> float:
    """How surely the words are an address."""
    return 2 * bool(_STREET.search(value)) + 1.5 * bool(_POSTCODE.search(value))


def _price(page: Sample, node: LexborNode, own: str) -> float:
    if not own or len(shown := text.text(node)) > 30:
        return 0
    if not _PRICE.search(shown):
        if not (shown[:1].isdecimal() and is_named("price", node)):
            return 0
        if node.parent is not None and _PRICE.match(text.text(node.parent)):
            return 2  # its currency has an element of its own
        return 1.5 * bool(re.match(r"\d+[., ]\d\d", shown))
    near = [node, *([node.parent] if node.parent is not None else [])]
    near += [near[-1].parent] if near[-1].parent is not None else []
    if any(step.tag in ("del", "s", "strike") for step in near):
        return 0
    if not _OTHER_PRICE.isdisjoint(word for step in near[:2] for word in words(names(step))):
        return 0
    is_marked = any(is_named("price", step) for step in near)
    if not is_marked and links.is_in_sentence(node):
        return 0  # a wage, a grant or any other sum
    return bool(_PRICE.fullmatch(_RATE.sub("", shown))) + 2 * is_marked


def _description(page: Sample, node: LexborNode, own: str) -> float:
    is_marked = node.tag in ("div", "p", "section", "span", "td") and is_named("description", node)
    if node.tag in (*HEADINGS, "a") or not (is_marked or len(own) >= _SHORTEST_DESCRIPTION):
        return 0
    shown = text.text(node)
    if not shown or node.css_first("h1") is not None or _address(page, node, own) >= 2:
        return 0
    if len(shown) < _LONGEST_ADDRESS / 2 and _BYLINE.search(shown):
        return 0
    is_marked = is_marked and (len(shown) > 20 or node.tag == "p")
    before = previous_element(node)
    is_lead = node.tag == "p" and before is not None and before.tag == "h1" and len(own) > 80
    is_exact = is_marked and "description" in names(node)
    lead = is_marked * (1 if is_prose(node) else 0.2) + 0.3 * is_exact or 0.5 * is_lead
    return lead + min(len(shown), 300) / 300


def is_prose(node: LexborNode) -> bool:
    """What is called a summary may as well be a box of figures."""
    return node.tag == "p" or any(len(text.own_text(own)) > 20 for own in elements(node))


# How surely an element, with its own text, holds a value of each role. Zero: it does not.
RECOGNISERS: dict[str, Callable[[Sample, LexborNode, str], float]] = {
    "address": _address,
    "phone": _phone,
    "email": _email,
    "website": _website,
    "price": _price,
    "description": _description,
}


def completes(part: str, whole: str) -> bool:
    """Whether the longer text adds the town or the street to a part of an address."""
    rest = whole.replace(part, "").strip(" ,")
    adds = any(p.search(rest) and not p.search(part) for p in (_POSTCODE, _STREET))
    return (
        bool(adds or _TOWN.fullmatch(rest))
        and len(whole) <= _LONGEST_ADDRESS
        and not has_phone(rest)
    )


def whole_price(node: LexborNode) -> LexborNode:
    """The element that holds the price whether or not it is reduced."""
    whole = step = node
    while (parent := step.parent) is not None and parent.css_first(", ".join(HEADINGS)) is None:
        is_pair = step.tag == "ins" and parent.css_first("del") is not None
        if not is_pair and text.text(parent) != text.text(step):
            break
        whole, step = parent if is_pair or is_named("price", parent) else whole, parent
    return whole


def _has_pin(node: LexborNode, own: str) -> bool:
    """Whether a map's pin leads it: as a character or an icon, within it or just before it."""
    for icon in (previous_element(node), next(node.iter(), None)):
        if icon is not None and icon.is_element_node:
            shown = icon.text(strip=True)
            if shown == "📍" or (not shown and _PIN.search(names(icon))):
                return True
    return own.startswith("📍")


def _is_labelled(role: str, node: LexborNode) -> bool:
    label, colon, value = node.text().replace("：", ":").partition(":")
    return bool(colon and value.strip() and vocabulary.LABELS[role].fullmatch(label.strip()))


def _href(node: LexborNode) -> str:
    return (node.attributes.get("href") or "").strip() if node.tag == "a" else ""


def _is_in_link(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "a"
