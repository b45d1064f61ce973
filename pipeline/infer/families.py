"""The URLs of one kind of page, such as everything two folders below `/shop/`."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.infer import vocabulary
from pipeline.infer.sample import common_start

_SHOWS = r"[-_](?:view|show|details?|info)"
_STEM = re.compile(rf"[A-Za-z]{{2,}}(?:{_SHOWS})?(?:[-_]|(?=\d))")
_NUMBERED = re.compile(rf"{_STEM.pattern}\d+\b")
_MANY, _MOST_SHELVES = 8, 4
_SHELVES = (vocabulary.RECORD, vocabulary.DIRECTORY)  # folders that hold nothing but records


@dataclass(frozen=True)
class Family:
    folders: tuple[str, ...]  # that all of the paths start with
    depths: frozenset[int]  # how many parts follow those
    stem: str = ""  # as in `/firm-17.html`
    parameters: frozenset[str] = frozenset()
    middle: str = ""  # the second of three parts, as in `/ohio/hotels/ritz`
    shelves: tuple[str, ...] = ()  # the only folders that may follow `folders`
    left_out: tuple[str, ...] = ()  # pages, and folders with their slash, as they follow `folders`

    @classmethod
    def of_most(cls, keys: set[str]) -> Family:
        """A list may have a link or two to pages of another kind, which must not loosen it."""
        forms = Counter(_shelf(key) for key in keys)
        usual, count = forms.most_common(1)[0]
        return cls.of(key for key in keys if count < 0.85 * len(keys) or _shelf(key) == usual)

    @classmethod
    def of(cls, keys: Iterable[str]) -> Family:
        paths, queries = zip(*map(_split, keys), strict=True)
        parameters = frozenset.intersection(*queries)
        # Unless a parameter tells the pages apart, the last part does, even if one page is known.
        folders = common_start([path if parameters else path[:-1] for path in paths])
        stems = {stem_of(path[-1]) if path else "" for path in paths}
        # A few names may start with the same word by chance.
        is_shelved = any(p.fullmatch("".join(folders[-1:])) for p in _SHELVES)
        is_sure = len(paths) >= _MANY and not is_shelved
        is_sure |= all(_NUMBERED.match("".join(p[-1:])) for p in paths)
        is_sure |= len(paths) > 1 and all(re.search(_SHOWS, own) for own in stems)
        stem = stems.pop() if len(stems) == 1 and is_sure and not parameters else ""
        depths = frozenset(len(path) - len(folders) for path in paths)
        return cls(tuple(folders), depths, stem, parameters)

    def across(self, lists: Iterable[set[str]]) -> Family:
        """Widened, if its pages lie beneath one of several lists that are each other's equals."""
        folders = self.folders
        for keys in lists:
            paths = [_split(key)[0] for key in keys]
            if any(path and list(folders[: len(path)]) == path for path in paths):
                usual = Counter(tuple(path[:-1]) for path in paths).most_common(1)[0][0]
                shared = common_start([folders, usual] if len(keys) > 1 else [folders])
                folders = tuple(shared)
        cut = len(self.folders) - len(folders)
        return replace(
            self, folders=folders, depths=frozenset(depth + cut for depth in self.depths)
        )

    def within(self, keys: set[str]) -> Family:
        """Narrowed to the one folder of each region that all of these lie in."""
        rests = [self.rest(key).split("/") for key in keys if self.holds(key)]
        if self.depths != {3} or self.parameters or len({rest[0] for rest in rests}) < 3:
            return self
        middles = {rest[1] for rest in rests}
        return replace(self, middle=middles.pop()) if len(middles) == 1 else self

    def among(self, keys: set[str]) -> Family:
        """Narrowed to the folders that these lie in, if those are few."""
        parts = sorted({self.part(key) for key in keys if self.holds(key)})
        are_few = 0 < len(parts) <= _MOST_SHELVES and all(part.endswith("/") for part in parts)
        return replace(self, shelves=tuple(part[:-1] for part in parts)) if are_few else self

    def is_named(self, root: str) -> bool:
        """Whether its URLs have a word of their own, given the key of the site's home page."""
        return bool(self.stem or self.parameters or self.shelves) or len(self.folders) > root.count(
            "/"
        )

    def is_telling(self, root: str) -> bool:
        """Where every page lies in the site's `root` folder, a URL says nothing about its kind."""
        return self.is_named(root) or len(self.folders) + min(self.depths) > root.count("/") + 1

    @property
    def total_depths(self) -> set[int]:
        return {len(self.folders) + depth for depth in self.depths}

    @property
    def is_furniture(self) -> bool:
        return any(map(vocabulary.names_furniture, (*self.folders, self.stem[:-1])))

    def holds(self, key: str) -> bool:
        return self._regex.search(f"//{key}") is not None

    def is_grouped_by(self, key: str) -> bool:
        """Whether it lies in a folder named after theirs, as `/job-type/` is after `/jobs/`."""
        depth, path = len(self.folders), _split(key)[0]
        if not depth or len(path) <= depth:
            return False
        return bool(re.match(rf"{re.escape(self.folders[-1].rstrip('s'))}s?[-_]", path[depth - 1]))

    def rest(self, key: str) -> str:
        """What follows the folders."""
        return "/".join(key.partition("?")[0].split("/")[len(self.folders) + 1 :]) + "".join(
            key.partition("?")[1:]
        )

    def part(self, key: str) -> str:
        """The page, or the folder that it lies in, as `left_out` would have it."""
        return "".join(self.rest(key).partition("/")[:2])

    @cached_property
    def pattern(self) -> str:
        """Fits a URL as well as a key."""
        start = "//[^/]+" + "".join(f"/{literal(folder)}" for folder in self.folders)
        if self.shelves:
            start += f"(?=/(?:{'|'.join(map(literal, self.shelves))})/)"
        if self.left_out:
            names = "|".join(literal(part.rstrip("/")) for part in self.left_out)
            start += f"(?!/(?:{names})(?:/|$))"
        fewest, most = min(self.depths), max(self.depths)
        between = f"{{{max(fewest - 1, 0)},{most - 1}}}" if fewest < most else f"{{{most - 1}}}"
        # A list's own later pages lie among its entries.
        path = f"(?:/(?!page/)[^/?]+){between}" * (most > 1)
        path = f"/[^/?]+/{literal(self.middle)}" if self.middle else path
        path += (
            f"/{self.stem}{self._after_stem}[^/?]*" if self.stem else r"/(?!index\.|page-?\d)[^/?]+"
        ) * (most > 0)
        query = "".join(f"(?=.*\\b{literal(name)}=)" for name in sorted(self.parameters))
        return f"{start}{path}(?:/|/index\\.\\w+)?" + (f"\\?{query}" if query else "$")

    @property
    def _after_stem(self) -> str:
        return r"\d" if self.stem.isalpha() else ""

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


def stem_of(name: str) -> str:
    found = _STEM.match(name)
    return found[0] if found else ""


def _shelf(key: str) -> tuple[int, str]:
    """Its depth and its top folder."""
    path, _ = _split(key)
    return len(path), "".join(path[:-1][:1])


def _split(key: str) -> tuple[list[str], frozenset[str]]:
    path, _, query = key.partition("?")
    return path.split("/")[1:], frozenset(p.partition("=")[0] for p in query.split("&") if "=" in p)


def literal(part: str) -> str:
    return re.escape(part).replace("\\-", "-")
