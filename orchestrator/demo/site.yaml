# The demo's config. To crawl a site of your own, copy it and change the URL and the selectors.
site:
  name: Demo directory
  base_url: http://127.0.0.1:8800/static/
  # Only a site of your own should be crawled with no delay. Leave this out for 1 to 3 seconds.
  request_delay: {min: 0, max: 0}
levels:
  - name: regions
    link_selector: a.region-link
  - name: categories
    context_selector: h2.title
    link_selector: a.category-link
  - name: listings
    context_selector: h3.category
    link_selector: a.listing-link
    pagination: {type: next_page, selector: a.next-page}
  - name: details
    fields:
      - {name: name, selector: h1.business-name}
      - {name: address, selector: span.address}
      - {name: phone, selector: span.phone}
      - {name: website, selector: a.website, attribute: href}
      - {name: description, selector: div.description}
