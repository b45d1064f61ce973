# yaml-language-server: $schema=site.schema.json
# Every page of a site, with the keywords that it has. `scan URL` does the same with no config.
site:
  name: Keyword scan
  base_url: https://directory.example.com/tree/
  scope: directory                     # stay below /tree/
scan:
  keywords:
    - bread
    - {name: golf, regex: '(?<!disc )\bgolf\b'}
  ignore:
    links: [{text: Log in}]
