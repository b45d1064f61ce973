# yaml-language-server: $schema=site.schema.json
# The JSON behind a site. `preview` names such a request when it finds one.
site:
  name: Directory API
  base_url: https://directory.example.com/api/r0/c0/p1
levels:
  - name: listing
    format: json                       # every selector of the level is JMESPath
    context_selector: category
    link_selector: items[].slug
    link_template: /api/biz/${link}
    pagination: {type: next_page, selector: next}
    # With a token in place of a link: {type: cursor, selector: next_token, param: after}
  - name: details
    format: json
    fields:
      - {name: name, selector: name}
      - {name: address, selector: address}
      - {name: phone, selector: phone}
