# yaml-language-server: $schema=site.schema.json
# A listing that grows by a button. Only that level uses the browser.
site:
  name: Directory with a button
  base_url: https://directory.example.com/more/r0/c0/p1
levels:
  - name: listing
    link_selector: a.listing-link
    pagination: {type: load_more, selector: "#more"}   # or {type: infinite_scroll}
  - name: details
    renderer: auto                     # the browser gets a page only if its HTML lacks the name
    fields:
      - {name: name, selector: h1.business-name, required: true}
      - {name: phone, selector: span.phone}
