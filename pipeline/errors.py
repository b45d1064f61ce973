"""The errors that a user sees as a message and not as a traceback."""


class TiercrawlError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


class ConfigError(TiercrawlError):
    """A config, or a file that it names, cannot be used."""


class PageError(TiercrawlError):
    """One page cannot be read. It costs that page only."""


class NotAPage(PageError):
    """The link leads to a picture, a document or another file."""
