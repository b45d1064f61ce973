# yaml-language-server: $schema=site.schema.json
# Regions, categories, paged listings and detail pages: the usual directory.
site:
  name: Directory
  base_url: https://directory.example.com/static/
  country: US                          # for phones, dates and numbers
levels:
  - name: regions
    link_selector: a.region-link       # from this level's pages to the next level's
  - name: categories
    context_selector: h2.title         # the first label becomes the region
    link_selector: a.category-link
  - name: listings
    context_selector: h3.category      # and the second the category
    link_selector: a.listing-link
    pagination: {type: next_page, selector: a.next-page}
  - name: details                      # the last level yields the records
    fields:
      - {name: name, selector: h1.business-name}
      - {name: address, selector: "span.address, div.address-line"}   # the first that matches
      - {name: phone, selector: span.phone}
      - {name: website, selector: a.website, attribute: href}
quality:
  min_fill: {phone: 80}                # below this, the run is incomplete
