"""From a start page to a plan: picks a route, settles its levels, and finds their fields."""

from collections.abc import Iterator, Sequence

from pipeline import urls
from pipeline.infer import pagers
from pipeline.infer.columns import columns
from pipeline.infer.country import other_country
from pipeline.infer.coverage import Coverage
from pipeline.infer.entries import Entry
from pipeline.infer.examples import Example
from pipeline.infer.groupings import name_groups
from pipeline.infer.levels import Level, names_of
from pipeline.infer.plan import LevelPlan, Plan, Setting
from pipeline.infer.routes import Route
from pipeline.infer.sample import Sample, Source, spread
from pipeline.infer.settling import FEWEST_RECORD_PAGES, RECORD_PAGES, Settler
from pipeline.infer.survey import Survey

_JUDGED = 30  # entries, to tell what holds of all
_CONSULTED = ("address", "category", "phone", "website")  # fields, for places and the country


def draft(start: Sample, source: Source, examples: Sequence[Example] = ()) -> Plan | None:
    """None if the page leads to no directory."""
    survey = Survey(start, source, examples)
    if not (routes := survey.run()):
        return None
    settler = Settler(routes, survey, source)
    settler.settle_lists()
    settler.sample_records(FEWEST_RECORD_PAGES)
    levels, last = settler.levels, settler.levels[-1]
    others = {key for route in routes[1:] if route.kind.way for key in route.kind.keys}
    coverage = Coverage(levels, source, others, routes[0].top.family)
    starts = coverage.starts(survey.sitemap)
    same_page = None if last.is_list else coverage.same_page()
    settler.sample_records(RECORD_PAGES)
    coverage.mark_records()
    if levels[1:] and not last.is_list:
        levels[-2].keep_unlinked()
    entries = [level.entries() for level in levels]
    found, unseen = columns(
        entries,
        examples,
        has_unlinked=any(own.cards for own in levels[:-1]),
        has_shortcuts=bool(starts[1:]) or "recurse" in last.settings,
    )
    if not (fields := found[-1]):
        return None
    shown = {name: _values(fields, entries[-1], name) for name in _CONSULTED}
    name_groups(levels, shown["address"], shown["category"])
    site = _site(levels[0].pages[0], starts, shown)
    plans = [
        LevelPlan(name, level.pages, level.ordered_settings(), own)
        for name, level, own in zip(names_of(levels), levels, found, strict=True)
    ]
    plan = Plan(site, plans, list(_doubts(routes[0], levels[0], unseen)))
    if same_page and all(field.value["name"] not in ("address", "page") for field in fields):
        page = {"name": "page", "template": "${source_url}", "regex": same_page}
        fields.append(Setting(page, "The site has several URLs for one page"))
        plan.dedup = Setting({"keys": ["page"]})
    elif last.is_list and (levels[1:] or starts[1:] or "recurse" in last.settings):
        plan.dedup = _dedup(fields, entries[-1])
    return plan


def _doubts(route: Route, first: Level, unseen: Sequence[Example]) -> Iterator[str]:
    for example in unseen:
        yield f"no sample page shows {example.text!r}, so it did not pin {example.field}"
    if not route.has_facts:
        yield "the last level has no contacts or prices, so these may not be the records"
    row, paging = pagers.numbered(first.pages[0].document), first.settings.get("pagination")
    if row and row.current > 1 and paging and paging.value["type"] == "page_number":
        yield f"the start is page {row.current} of its list, and earlier pages are not read"


def _dedup(fields: Sequence[Setting], entries: Sequence[Entry]) -> Setting | None:
    """A card may stand under several categories, and the default rule needs an address."""
    specs = [field.value for field in fields]
    keys = [s["name"] for s in specs if all(entry.read(s) for entry in entries[:_JUDGED])]
    if len(keys) < 2 or any(spec["name"] == "address" for spec in specs):
        return None
    return Setting({"keys": keys}, "An entry that several listings show is one record")


def _values(fields: Sequence[Setting], entries: Sequence[Entry], name: str) -> list[str]:
    specs = [field.value for field in fields if field.value["name"] == name]
    found = (entry.read(spec) for spec in specs for entry in spread(entries)[:_JUDGED])
    return list(filter(None, found))


def _site(start: Sample, starts: list[Setting], shown: dict[str, list[str]]) -> dict[str, Setting]:
    site = {"name": Setting(urls.host(start.url).removeprefix("www."))}
    is_plain = len(starts) == 1 and isinstance(starts[0].value, str)
    site |= {"base_url": starts[0]} if is_plain else {"start_urls": Setting(starts)}
    if country := other_country(start, shown["phone"], shown["address"] + shown["website"]):
        site["country"] = Setting(country, "For phones, dates and numbers; a guess from the pages")
    return site
