# yaml-language-server: $schema=site.schema.json
# Categories of uneven depth, with businesses at any of them.
site:
  name: Tree
  base_url: https://directory.example.com/tree/
levels:
  - name: categories
    recurse: {selector: a.subcategory}   # links to pages of this same level
    context_selector: h1
    link_selector: a.shop
    ignore: {elements: .sponsored}
  - name: shops
    fields:
      - {name: name, selector: h1}
