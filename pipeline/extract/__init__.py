"""From a level and a page to rows, links, the next page and problems."""
