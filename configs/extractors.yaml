# yaml-language-server: $schema=site.schema.json
# The same facts about each of a list of sites, with built-in extractors and one of our own.
site:
  name: Site survey
  start_urls:
    - {url: "https://directory.example.com/shop/1", vars: {term: bread}}
    - {url: "https://directory.example.com/shop/2", vars: {term: golf}}
plugins: [copyright]                   # plugins/copyright.py
levels:
  - name: sites
    fields:
      - {name: name, extractor: heading}
      - {name: status, extractor: status_code}
      - {name: mentions, extractor: term_count, options: {terms: "${term}"}}
      - {name: copyright, extractor: copyright}
output:
  csv: {separator: ","}
