"""The config of one level."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import model_validator

from pipeline.config.base import Count, Many, Mistake, Model, Name, Regex, Seconds, Template, word
from pipeline.config.fields import Field, Repair

Renderer = Annotated[Literal["static", "browser", "auto"], word(playwright="browser")]
PaginationType = Literal[
    "next_page", "page_number", "cursor", "load_more", "infinite_scroll", "none"
]


class Reading(Model):
    """One piece of a page's text."""

    selector: str
    regex: Regex | None = None

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"selector": data} if isinstance(data, str) else data


class LinkText(Model):
    """The part of a link's text that names a region or a category."""

    selector: str | None = None
    """Within the link. By default, the first block of its text."""
    regex: Regex | None = None
    column: Annotated[Literal["region", "category", "none"], word()] | None = None
    """The column that these links fill, whatever their place among the levels."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        return Reading.expand(data)


class Payload(Model):
    form: dict[str, Many[Template]] | None = None
    """Form fields, sent as the body of a POST or the query of a GET."""
    json_: Any = pydantic.Field(default=None, alias="json")
    """A JSON body."""

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if self.form is not None and self.json_ is not None:
            raise Mistake("a request has a form or a json body, not both", "json")
        return self


class Request(Payload):
    """How this level's pages are requested."""

    method: Annotated[Literal["get", "post"], word()] | None = None
    """By default, the method of the page's form; else POST where there is a body."""


class Pagination(Payload):
    type: Annotated[PaginationType, word(next_button="next_page")] = "next_page"
    selector: str | None = None
    """The next link or the button; for `cursor`, where the cursor stands."""
    url: Template | None = None
    """With `${page}` or `${cursor}`; absolute, or relative to the chain's first page."""
    param: str | None = None
    """The query parameter that takes the page number or the cursor."""
    start: int = 2
    step: Count = 1
    max_pages: Count | None = None

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"type": data} if isinstance(data, str) else data

    @property
    def builds_request(self) -> bool:
        return any(part is not None for part in (self.url, self.param, self.form, self.json_))

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type in ("next_page", "load_more", "cursor") and not self.selector:
            raise Mistake(f"{self.type} needs a selector (one that starts with # needs quotes)")
        if self.type == "page_number" or (self.type == "cursor" and self.builds_request):
            placeholder = "${page}" if self.type == "page_number" else "${cursor"
            if not self.param and placeholder not in f"{self.url}{self.form}{self.json_}":
                raise Mistake(
                    f"{self.type} needs a param, or {placeholder.rstrip('}')}}} "
                    "in its url, form or json"
                )
        elif self.url or self.param:
            raise Mistake("url and param go with type: page_number or cursor", "type")
        return self


class Recurse(Model):
    selector: str
    """Links to pages of this same level."""
    retriever: str | None = None
    """A plugin that finds the links, in place of the selector."""
    max_depth: Annotated[int, pydantic.Field(ge=0)] | None = None

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"selector": data} if isinstance(data, str) else data


class LinkRule(Model):
    url: Regex | None = None
    text: Regex | None = None
    plugin: str | None = None
    """A link filter. The links that it returns false for are ignored."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"url": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.url is None and self.text is None and self.plugin is None:
            raise Mistake("a link rule needs a url, a text or a plugin")
        return self


class Ignore(Model):
    links: Many[LinkRule] = []
    """Links that are not followed."""
    elements: Many[str] = []
    """Elements that are removed before anything is read."""


class Interaction(Model):
    """One step in the browser, taken before the page is read."""

    click: str | None = None
    fill: str | None = None
    select: str | None = None
    press: str | None = None
    """A key, such as Enter."""
    scroll: str | None = None
    """`bottom`, `top`, a number of pixels, or a selector."""
    wait: Seconds | str | None = pydantic.Field(default=None, union_mode="left_to_right")
    """Seconds, or a selector."""
    script: str | None = None
    plugin: str | None = None
    value: Template | None = None
    """What `fill` types, or the option that `select` picks."""
    selector: str | None = None
    """The element that `press` acts on."""
    url: Regex | None = None
    """Takes the step only on pages whose URL matches."""
    optional: bool | None = None
    """Skips the step where its element is missing. By default only a click is optional."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        flat = {key: value for key, value in data.items() if key != "type"}
        if (kind := data.get("type")) in _STEPS:  # {type: click, selector: …}
            own = {"press": "key", "script": "script"}.get(kind, "selector")
            flat[kind] = flat.pop(own, None) or flat.pop("seconds", None) or flat.pop("value", None)
        for kind in ("fill", "select"):  # fill: {selector: …, value: …}
            if isinstance(nested := flat.get(kind), dict):
                flat |= nested | {kind: nested.get("selector"), "selector": None}
        return flat

    @model_validator(mode="after")
    def _one_step(self) -> Self:
        if sum(getattr(self, step) is not None for step in _STEPS) != 1:
            raise Mistake(f"an interaction is exactly one of: {', '.join(_STEPS)}")
        if (self.fill or self.select) and self.value is None:
            raise Mistake("fill and select need a value")
        return self


_STEPS = ("click", "fill", "select", "press", "scroll", "wait", "script", "plugin")


class Level(Model):
    name: Name
    depth: int | None = None
    """Optional. If given, it must be the level's position, from 0."""
    format: Annotated[Literal["html", "json"], word()] = "html"
    """`json` makes every selector of the level a JMESPath expression."""
    renderer: Renderer = "static"
    link_selector: str | None = None
    """Links from this level's pages to the next level's."""
    link_template: Template | None = None
    """Builds each link from the item's fields, or from `${link}`, which link_selector found."""
    link_text: LinkText | None = None
    """What names a link's region or category, if not the first block of its text."""
    item_selector: str | None = None
    """One record, or one link, for each match."""
    record_selector: str | None = None
    """What only a page with records has. Sorts the pages that no listing links to."""
    context_selector: Reading | None = None
    """The page's label, which becomes the region or the category."""
    fields: list[Field] = []
    pagination: Pagination | None = None
    recurse: Recurse | None = None
    filter: dict[str, Regex] = {}
    """Keeps only the rows and links whose field matches."""
    ignore: Ignore | None = None
    repair: Many[Repair] = []
    """Replacements on the page's source, made before it is parsed."""
    request: Request | None = None
    expected_count: Reading | None = None
    """The site's own count of a listing's entries."""
    wait_selector: str | None = None
    """What the browser waits for. Without it, it waits until network and DOM are quiet."""
    interactions: list[Interaction] = []

    @cached_property
    def paging(self) -> Pagination | None:
        return (
            None if self.pagination is None or self.pagination.type == "none" else self.pagination
        )

    @cached_property
    def leads_on(self) -> bool:
        return self.link_selector is not None or self.link_template is not None

    @cached_property
    def pool(self) -> str:
        """The workers that get this level's pages first."""
        grows = self.paging is not None and self.paging.type in ("load_more", "infinite_scroll")
        interacts = bool(self.interactions) and self.renderer != "auto"
        return "browser" if grows or interacts or self.renderer == "browser" else "static"
