# yaml-language-server: $schema=site.schema.json
# A directory that only answers to its search form, for members.
site:
  name: Members' search
  start_urls:
    - url: https://directory.example.com/search?for=${trade}
      each: {trade: [plumber, baker]}
  login:
    url: https://directory.example.com/login
    form:
      user: member
      password: ${secret:PASSWORD}     # read from TIERCRAWL_SECRET_PASSWORD
levels:
  - name: form
    link_selector: form#search         # a form is submitted, hidden fields and all
  - name: results
    request:
      form: {q: "${trade}"}
    item_selector: li
    fields:
      - {name: name, selector: ":scope"}
