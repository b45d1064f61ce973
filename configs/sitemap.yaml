# yaml-language-server: $schema=site.schema.json
# Every business page in a sitemap, read from its JSON-LD or microdata.
site:
  name: Shops
  start_urls:
    - {sitemap: "https://directory.example.com/sitemap.xml", match: /shop/}
levels:
  - name: shops
    fields:
      - {name: name, structured: name}
      - {name: address, structured: address}
      - {name: phone, structured: telephone}
      - {name: rating, structured: aggregateRating.ratingValue, type: number}
