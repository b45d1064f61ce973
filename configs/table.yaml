# yaml-language-server: $schema=site.schema.json
# Records are a table's rows, on numbered pages, with one list for each letter.
site:
  name: Register
  country: GB
  start_urls:
    - url: https://directory.example.com/register?letter=${letter}
      each: {letter: {range: [a, b]}}  # or a list, or {file: letters.csv, column: letter}
levels:
  - name: rows
    item_selector: table tr
    pagination: {type: page_number, param: page}
    expected_count: {selector: p.total, regex: '([\d,]+) results'}
    fields:
      - {name: name, label: Name}      # the cell under that heading
      - {name: licence, label: Licence}
      - {name: since, label: Since, type: date}
      - {name: fee, xpath: "./td[4]", type: price}
dedup: {keys: [licence]}
output: {formats: [csv, xlsx]}
