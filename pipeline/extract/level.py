"""Reads one page as its level says."""

import json
import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pipeline import patterns, plugins, templates, urls
from pipeline.clean.numbers import stated_total
from pipeline.config.inheritance import split_derived, split_filters
from pipeline.config.levels import Recurse
from pipeline.config.models import Config
from pipeline.errors import PageError
from pipeline.extract import anchors, blocks, bounds, pager, requests, text
from pipeline.extract.anchors import Anchor
from pipeline.extract.cards import Cards
from pipeline.extract.fields import Document, FieldReader, derive, passes
from pipeline.extract.htmldoc import HtmlDocument, is_heading_row
from pipeline.extract.page import Extraction, Kind, Link, Page, Row, is_breadcrumb
from pipeline.extract.prefix import Prefix
from pipeline.scan import following
from pipeline.scope import Scope
from pipeline.urls import Target
from pipeline.values import WARNING, Values

NO_FIELD = "no field matched"
_MOST_AHEAD = 8
_ANCHOR = re.compile(r"#(?![/!]).*", re.DOTALL)
_PLACE_FIELDS = ("region", "region_name", "category", "category_name")


class LevelReader:
    """What is settled about a level before any of its pages is read."""

    def __init__(self, config: Config, index: int, scope: Scope) -> None:
        self.level = level = config.levels[index]
        self.is_last = index == config.last
        self.feeds_last = index + 1 == config.last
        self.scope, self.scan = scope, config.scan
        self.counts_entries = bool(level.paging or level.expected_count)
        self.request_below = None if self.is_last else config.levels[index + 1].request
        self.ahead = (
            1 if config.site.request_delay.max else min(_MOST_AHEAD, config.site.concurrency)
        )
        self.read_fields = [field for field in level.fields if field.reads_page]
        self.item_fields = [field.name for field in self.read_fields if field.scope == "item"]
        self.item_keys = {prefix + name for name in self.item_fields for prefix in ("", WARNING)}
        self.derived, self.late_fields = split_derived(config, index)
        self._prefix = Prefix.of(level) if level.format == "html" else None
        self.filters = split_filters(config, index)[0]
        self.required = [f.name for f in level.fields if f.required and f not in self.late_fields]
        self.defaults: Values = {f.name: f.default for f in level.fields if f.default is not None}

    def parse(self, page: Page) -> Document:
        source = page.text
        if self.scan:
            page.require_html()
        for repair in self.level.repair:
            mend = plugins.repair[repair.plugin] if repair.plugin else None
            source = (
                mend(source) if mend else patterns.replace(repair.regex, repair.replace, source)
            )
        if self.level.format == "json":
            from pipeline.extract.jsondoc import JsonDocument

            try:
                return JsonDocument(source, page.target.url)
            except PageError:
                shown = HtmlDocument(source, page.target.url)
                if problem := blocks.verdict(shown, is_empty=True):
                    raise PageError(problem) from None
                raise
        document = HtmlDocument(source, page.rendered_at or page.target.url, page.encoding)
        for selector in self.level.ignore.elements if self.level.ignore else []:
            document.remove(selector)
        return document

    def extract(self, page: Page, document: Document | None = None) -> Extraction:
        """Raises PageError for a page that cannot be read at all."""
        if document is None and self._prefix is not None and not self.level.repair:
            part = self._prefix.parse(page.text, page.rendered_at or page.target.url, page.encoding)
            try:
                if part and not (found := _PageReader(self, page, part).run()).is_thin:
                    return found
            except PageError:
                pass  # the whole page decides
        return _PageReader(self, page, document or self.parse(page)).run()


class _Entry(Struct):
    """One thing that a page lists: an item, a link, or the page itself."""

    values: Values
    anchors: list[Anchor]
    item: Any = None


class _PageReader:
    def __init__(self, plan: LevelReader, page: Page, document: Document) -> None:
        self.plan, self.level, self.page, self.document = plan, plan.level, page, document
        self.fields = FieldReader(document, page)
        self.result = Extraction()
        self.notes = self.result.notes
        self.position = 0
        self.most_found = 0
        self._linked: dict[bytes, Values] = {}  # by the first link to each page

    def run(self) -> Extraction:
        level, notes = self.level, self.notes
        entries = self._entries()
        bounds.check_entries(sum(len(entry.anchors) for entry in entries))
        for entry in entries:
            self._take(entry)
        if level.recurse:
            self._branch(level.recurse)
        if level.record_selector:
            notes.is_other_kind = not (
                notes.branches or self.document.select(level.record_selector)
            )
        if level.context_selector:
            notes.label = self.fields.reading(level.context_selector)
        if level.expected_count:
            stated = self.fields.reading(level.expected_count)
            notes.expected = None if stated is None else stated_total(stated)
        if level.paging:
            for name in _PLACE_FIELDS:
                shown = {str(entry.values[name]) for entry in entries if name in entry.values}
                if len(shown) == 1:
                    notes.places[name] = shown.pop()
            later = pager.later_pages(level.paging, self.page, self.fields, notes, self.plan.ahead)
            self.result.links += [link for link in later if self._wanted(link.target, "")]
            notes.has_next = bool(later) and level.paging.type != "page_number"
        self._judge()
        return self.result

    def _entries(self) -> list[_Entry]:
        level, document, fields = self.level, self.document, self.plan.read_fields
        if level.item_selector:
            bounds.check_entries(len(items := document.select(level.item_selector)))
            return [
                _Entry(self.fields.read_all(fields, item), self._anchors(item), item)
                for item in items
                if not (isinstance(item, LexborNode) and is_heading_row(item))
            ]
        if not level.link_selector:
            return [_Entry(self.fields.read_all(fields), self._anchors(None))]
        found = self._anchors(None)
        if not isinstance(document, HtmlDocument):
            values = self.fields.read_all(fields)
            return [_Entry(dict(values), [anchor]) for anchor in found]
        entries = [_Entry({}, [anchor]) for anchor in found]
        placed = [
            (entry, node, target.key)
            for entry in (entries if fields else [])
            if (node := entry.anchors[0].node or entry.anchors[0].form) is not None
            and (target := self._card_target(entry.anchors[0]))
        ]
        if placed:
            cards = Cards(document, [(node, key) for _, node, key in placed])
            for field in fields:
                for (entry, *_), value in zip(
                    placed, cards.values(self.fields, field), strict=True
                ):
                    if value is not None:
                        entry.values[field.name] = value
        return entries

    def _card_target(self, anchor: Anchor) -> Target | None:
        if self.level.link_template:
            return Target(str(anchor.raw))
        return anchors.target(self.document, anchor)

    def _anchors(self, item: Any) -> list[Anchor]:
        if self.level.link_selector:
            return anchors.find(self.document, self.level.link_selector, item)
        return [Anchor("")] if self.level.link_template else []

    def _take(self, entry: _Entry) -> None:
        plan, notes, values = self.plan, self.notes, entry.values
        is_row = plan.is_last or entry.item is not None
        has_content = bool(values) if entry.item is None else not plan.item_keys.isdisjoint(values)
        self.most_found = max(self.most_found, len(values))
        known = self.page.vars | values
        for field in plan.derived:
            value = derive(field, known | {"source_url": self.page.target.url})
            if value is not None:
                known[field.name] = values[field.name] = value
        targets, page = [], self.page
        for anchor in entry.anchors:
            target = self._target(anchor, known)
            if target and not is_breadcrumb(target.key, page.own, page.above, plan.feeds_last):
                targets.append((anchor, target))
        if not targets and not is_row:
            return
        if not targets and not has_content:
            notes.faults.append(NO_FIELD)
            return
        mark = self._mark(entry, targets) if plan.counts_entries else 0
        notes.entries += 1
        notes.linked += bool(targets)
        # A picture and a title that link to one page are one entry.
        if self.plan.counts_entries and (entry.item is not None or notes.marks[-1:] != [mark]):
            notes.marks.append(mark)
        if plan.filters and not passes(plan.filters, plan.defaults | known):
            return
        for name in plan.required:
            if name not in values:
                notes.faults.append(f"the required field {name!r} is empty")
                self.result.lacks_content = True
                return
        before = len(notes.off_site)
        for anchor, target in targets:
            if self._wanted(target, shown := anchor.text) and not self._repeats(target, values):
                shown = self.fields.link_name(self.level.link_text, anchor.node, shown)
                self.result.links.append(Link(Kind.DOWN, self._next(), target, shown, values, mark))
        # An item that links only off the site has no page of ours, so it is its own record.
        unlinked = len(notes.off_site) - before == len(targets)
        notes.linked -= bool(targets) and unlinked
        if is_row and has_content and unlinked:
            self.result.rows.append(Row(self._next(), values, mark))

    def _repeats(self, target: Target, values: Values) -> bool:
        """An index may link a thousand places on one page, and each would name a category."""
        if (key := target.key) not in self._linked:
            self._linked[key] = values
            return False
        return self._linked[key] == values and _ANCHOR.search(target.url) is not None

    def _next(self) -> int:
        self.position += 1
        return self.position - 1

    def _target(self, anchor: Anchor, values: Values) -> Target | None:
        request, template = self.plan.request_below, self.level.link_template
        if template or request:
            values = values | ({"link": anchor.raw} if anchor.raw != "" else {})
        if template:
            if not all(name in values for name in templates.names(template)):
                return None
            anchor = Anchor(templates.fill_url(template, values))
        target = anchors.target(self.document, anchor, request.method if request else None)
        if target is None:
            return None
        if not template and target.method == "GET" and anchor.form is None:
            if str(anchor.raw).strip() in ("", "#") and request is None:
                return None  # a placeholder, not a link
        if anchor.form is None and (url := self.plan.scope.trim(target.url)) != target.url:
            target = replace(target, url=url)
        if request is None:
            return target
        if anchor.form is not None:
            return requests.amend(target, request, values, self.page.encoding)
        return requests.build(target.url, request, values)

    def _mark(self, entry: _Entry, targets: list[tuple[Anchor, Target]]) -> int:
        if targets and entry.item is None:
            seen = targets[0][1].key
        else:
            own = {name: entry.values.get(name) for name in self.plan.item_fields}
            seen = urls.digest(json.dumps([own, [t.key.hex() for _, t in targets], _shown(entry)]))
        return int.from_bytes(seen[:8], signed=True)

    def _wanted(self, target: Target, link_text: str) -> bool:
        for rule in self.level.ignore.links if self.level.ignore else []:
            tests = ((rule.url, target.url), (rule.text, link_text))
            matches = all(
                pattern is None or patterns.search(pattern, seen) for pattern, seen in tests
            )
            if matches and not (
                rule.plugin and plugins.link_filter[rule.plugin](target.url, link_text)
            ):
                return False
        if self.plan.scope.bars(target.url):
            return False
        if not self.plan.scope.allows(target.url):
            self.notes.off_site.append(urls.host(target.url))
            return False
        return True

    def _branch(self, recurse: Recurse) -> None:
        level, scan, found = self.level, self.plan.scan, []
        if recurse.retriever:
            from pipeline.extractors.view import Page as View

            given = plugins.link_retriever[recurse.retriever](View(self.page, self.document))
            candidates = [Anchor(str(href)) for href in given or []]
        else:
            candidates = anchors.find(self.document, recurse.selector)
        needs_text = scan is None or scan.mode == "keyword_links" or level.ignore is not None
        seen, written = {self.page.target.key}, set()
        for anchor in candidates:
            # An index page has thousands of links that differ only in their anchor.
            if (raw := _ANCHOR.sub("", str(anchor.raw))) in written and anchor.form is None:
                continue
            target = anchors.target(self.document, anchor)
            if target is None or (
                scan and (target.method != "GET" or following.is_file(target.url))
            ):
                continue
            target, shown = (
                replace(target, url=self.plan.scope.trim(target.url)),
                anchor.text if needs_text else "",
            )
            if (
                scan
                and scan.mode == "keyword_links"
                and not following.is_on_topic(scan, target.url, shown)
            ):
                continue
            written.add(raw)
            if (key := target.key) not in seen and self._wanted(target, shown):
                seen.add(key)
                if level.request and anchor.form is None:
                    target = requests.build(target.url, level.request, self.page.vars)
                shown = self.fields.link_name(level.link_text, anchor.node, shown)
                found.append(Link(Kind.SAME, self._next(), target, shown))
        if scan and isinstance(self.document, HtmlDocument):
            found = following.counted(found, self.page, self.document.visible_text)
        self.result.links += found
        self.notes.branches = len(found)

    def _judge(self) -> None:
        level, notes, result, document = self.level, self.notes, self.result, self.document
        one_record = self.plan.is_last and not level.item_selector
        is_empty = not notes.entries and not notes.branches
        if isinstance(document, HtmlDocument):
            waits = level.wait_selector if level.renderer == "auto" else None
            result.lacks_content |= is_empty or bool(waits and not document.select(waits))
            if (is_empty or (self.plan.scan and notes.branches < 2)) and not self.page.rendered_at:
                result.redirect = _refresh_target(document)
            found, wanted = self.most_found, len(self.plan.read_fields)
            result.is_thin = is_empty or (one_record and (found < 2 or found * 2 <= wanted))
            if result.is_thin and (problem := blocks.verdict(document, is_empty=is_empty)):
                raise PageError(problem)
            # A scan's fields are found on any page, so they cannot tell a block page from another.
            if (
                self.plan.scan
                and notes.branches < 3
                and blocks.verdict(document, is_empty=False) == blocks.BLOCKED
            ):
                raise PageError(blocks.BLOCKED)
        if one_record and notes.faults:
            fault = notes.faults.pop()
            result.problem = None if notes.branches else fault
        elif is_empty and notes.expected != 0:
            key = "item_selector" if level.item_selector else "link_selector"
            result.problem = f"{key} {getattr(level, key)!r} found nothing"
            if notes.faults or getattr(level, key) is None:
                result.problem, notes.faults = NO_FIELD, []


def _shown(entry: _Entry) -> str:
    """Tells apart two items whose fields are equal but which are not the same item."""
    if entry.item is None:
        return ""
    return text.text(entry.item) if isinstance(entry.item, LexborNode) else json.dumps(entry.item)


def _refresh_target(document: HtmlDocument) -> str | None:
    for node in document.select('meta[http-equiv="refresh" i]'):
        given = re.search(
            r"""url\s*=\s*['"]?([^'"]+)""", node.attributes.get("content") or "", re.I
        )
        if given and (node.parent is None or node.parent.tag != "noscript"):
            return document.resolve(given[1])
    return None
