# yaml-language-server: $schema=site.schema.json
# A magazine's issues, each into a folder of its own.
site:
  name: Magazine
  base_url: https://directory.example.com/issues/
levels:
  - name: issues
    item_selector: li
    link_selector: a
    fields:
      - {name: name, selector: a}
      - {name: date, selector: time}
      - {name: cover, selector: img, attribute: src}
  - name: issue
    fields:
      - {name: pdf, selector: a.download, attribute: href}
actions:
  download:
    - {url: pdf, filepath: "OZ/${name} (${date})/issue.pdf"}
    - {url: cover, filepath: "OZ/${name} (${date})/cover.jpg"}
  readability: {filepath: "OZ/${name} (${date})/info.md"}
  jsonManifest: {filepath: OZ/manifest.json}
