"""Bounds on untrusted input, each well above what real sites need. docs/limits.md lists them."""

BODY_BYTES = 64 * 2**20  # the sitemap protocol allows 50 MB, and nothing else comes close
NESTING = 5_000  # parsing is quadratic in depth; browsers flatten a page past 512
TAGS = 4_000_000  # each costs a few hundred bytes in the tree, however short it is
LINKS_PER_PAGE = 200_000
URL_CHARS = 8_192  # the usual limit of web servers
REDIRECTS = 20  # as in browsers
REGEX_SECONDS = 2.0
ROBOTS_BYTES = 512 * 2**10  # RFC 9309 asks for at least 500 KiB
CONFIG_BYTES = 2**20
CONFIG_ENTRIES = 50_000  # lines and commas, which can be counted before the slow parse
CONFIG_VALUES = 200_000  # counted after YAML aliases are expanded
