"""The made-up directory's config, and the check of a crawl against its known businesses."""

import csv

from ruamel.yaml import YAML

from orchestrator.commands.demo import CONFIG


def directory_config(origin, edition="static", **site):
    config = YAML(typ="safe").load(CONFIG)
    config["site"] |= {"base_url": f"{origin}/{edition}/", "concurrency": 32} | site
    listings, details = config["levels"][2:]
    if edition == "js":
        details |= {"renderer": "browser", "wait_selector": "h1.business-name"}
    elif edition == "more":
        listings["pagination"] = {"type": "load_more", "selector": "#more"}
    elif edition != "static":
        listings["pagination"] = {"type": "infinite_scroll"}
    return config


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def faults(known, path):
    """How the CSV differs from one clean row for each business, with all of its categories."""
    rows = read_csv(path)
    by_name = {row["name"].casefold(): row for row in rows}
    found = []
    if not len(rows) == len(known.businesses) == len({row["record_id"] for row in rows}):
        found.append(f"{len(rows)} rows for {len(known.businesses)} businesses, or repeated ids")
    for business in known.businesses:
        row = by_name.get(business.name.casefold())
        if row is None:
            found.append(f"missing: {business.name}")
            continue
        for column in ("name", "address", "phone", "website", "description", "region"):
            if row[column] != (getattr(business, column) or ""):
                found.append(f"{business.name}: {column} is {row[column]!r}")
        if sorted(row["category"].split("; ")) != sorted(business.categories):
            found.append(f"{business.name}: category is {row['category']!r}")
        if f"/biz/{business.id}" not in row["source_url"]:
            found.append(f"{business.name}: source_url is {row['source_url']!r}")
    return found
