"""What a plugin imports. docs/plugins.md describes each decorator."""

from pipeline.actions.place import Place
from pipeline.clean import Setting, Unclean
from pipeline.extractors.view import Page
from pipeline.plugins import (
    action,
    extractor,
    field_type,
    interaction,
    link_filter,
    link_retriever,
    list_filter,
    list_retriever,
    repair,
    title_filter,
    title_retriever,
)

__all__ = [
    "Page",
    "Place",
    "Setting",
    "Unclean",
    "action",
    "extractor",
    "field_type",
    "interaction",
    "link_filter",
    "link_retriever",
    "list_filter",
    "list_retriever",
    "repair",
    "title_filter",
    "title_retriever",
]
