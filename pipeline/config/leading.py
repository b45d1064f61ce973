"""The other way to write levels, in which each link_selector leads *to* its level's pages."""

from pipeline.config.models import Config, Field, Level


def applies(config: Config) -> bool:
    return config.levels[-1].link_selector is not None


def translate(config: Config) -> Config:
    """Adds a level for the start page, and moves each link up to the page that it stands on."""
    if not applies(config):
        return config
    names = {level.name for level in config.levels}
    name = next(name for name in ("start", "start page", "/".join(names)) if name not in names)
    pages = [Level(name=name, format=config.levels[0].format), *config.levels]
    levels = []
    for level, below in zip(pages, [*config.levels, None], strict=True):
        own = [field for field in level.fields if not _reads_link(field, level)]
        lifted = [field for field in below.fields if _reads_link(field, below)] if below else []
        changes = {
            "depth": None,
            "fields": [field.model_dump() for field in own + lifted],
            "link_selector": below.link_selector if below else None,
            "link_text": below.model_dump()["link_text"] if below else None,
            "link_template": below.link_template if below else None,
        }
        levels.append(level.model_dump() | changes)
    if config.levels[0].pool == "browser" or config.levels[0].renderer == "auto":
        levels[0]["renderer"] = "auto"
    return Config.model_validate(config.model_dump() | {"levels": levels})


def _reads_link(field: Field, level: Level) -> bool:
    return field.selector is not None and field.selector.split("::")[0] == level.link_selector
