"""Phone numbers. Only digits that stand on the page go into one."""

import re
import unicodedata
from urllib.parse import unquote

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, ValidationResult

from pipeline.clean.base import Setting, Unclean
from pipeline.values import Scalar

_FORMATS = {
    "e164": PhoneNumberFormat.E164,
    "international": PhoneNumberFormat.INTERNATIONAL,
    "national": PhoneNumberFormat.NATIONAL,
}
# Letters never reach the library, which would dial "fax" as 329.
_RUN = re.compile(
    r"(?P<number>(?:\(? ?\+ ?)?\(?\d[\d ()./\u2010-\u2015\u2212·-]*(?<=[\d)]))"
    r"(?: ?[,;(]? ?(?:extension|ext|extn|x|#|poste|durchwahl)[.:=]? ?(?P<extension>\d{1,7})\b)?",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" \([^)]*\)?$")  # such as opening hours
_NOT_DIGIT = re.compile(r"[^\d+]")
_TEN_DIGITS = re.compile(r"(?:\+?1[ .-]?)?\(?([2-9]\d\d)\)?[ .-]?(\d{3})[ .-]?(\d{4})", re.ASCII)
_FEWEST_DIGITS = 5  # fewer are opening hours or a floor
_SURELY_ONE = 11  # two numbers have more digits than this


def clean(value: Scalar, setting: Setting) -> list[str]:
    text = unicodedata.normalize("NFKC", str(value))
    # Ten digits have one reading in North America, and the library takes long to find it.
    if setting.country in ("US", "CA") and setting.phone_format == "e164":
        if plain := _TEN_DIGITS.fullmatch(text):
            return ["+1" + "".join(plain.groups())]
    if text.lower().startswith(("tel:", "callto:")):
        text = unquote(text)
        if not re.search(r"[^\W_]", text.partition(":")[2]):
            return []  # what a template leaves where there is no number
    numbers: list[PhoneNumber] = []
    for run in _RUN.finditer(text):
        if sum(map(str.isdigit, run["number"])) >= _FEWEST_DIGITS:
            numbers += _numbers(_ASIDE.sub("", run["number"]), setting.country)
            numbers[-1].extension = run["extension"]
    if not numbers:
        raise Unclean("not a phone number")
    return [_format(number, setting.phone_format) for number in numbers]


def _numbers(run: str, country: str) -> list[PhoneNumber]:
    whole = _parse(run, country)
    if whole and "/" not in run and sum(map(str.isdigit, run)) <= _SURELY_ONE:
        return [whole]
    front, slash, ending = run.rpartition("/")
    if slash and len(ending.strip()) <= 4 and _parse(front, country, must_exist=True):
        raise Unclean("the ending after the slash may be a second number")
    if whole and phonenumbers.is_valid_number(whole):
        return [whole]
    if several := _split(run[:200], country, must_exist=whole is not None):
        return several
    if whole:
        return [whole]
    raise Unclean(f"not a complete phone number for {country}")


def _split(run: str, country: str, *, must_exist: bool) -> list[PhoneNumber]:
    for gap in re.finditer(r" ?[/\u2010-\u2015-] | ?/| ", run):
        if first := _parse(run[: gap.start()], country, must_exist=must_exist):
            rest = run[gap.end() :]
            last = _parse(rest, country, must_exist=must_exist)
            if others := [last] if last else _split(rest, country, must_exist=must_exist):
                return [first, *others]
    return []


def _parse(text: str, country: str, *, must_exist: bool = False) -> PhoneNumber | None:
    try:
        number = phonenumbers.parse(_NOT_DIGIT.sub("", text), country)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != ValidationResult.IS_POSSIBLE:
        return None
    # Another country's number may be as long, but no North American area code starts with 0 or 1.
    if number.country_code == 1 and phonenumbers.national_significant_number(number)[0] in "01":
        return None
    return number if not must_exist or phonenumbers.is_valid_number(number) else None


def _format(number: PhoneNumber, style: str) -> str:
    text = phonenumbers.format_number(number, _FORMATS[style])
    # E.164 has no place for an extension, and the library drops it.
    return f"{text} x{number.extension}" if number.extension and style == "e164" else text
