# Every kind of object. What it gives is in tests/keeping/test_old_homes.py.
project: shop
timezone: Europe/London
data_sections:
  retail: {name: Retail, subject_areas: {sales: Sales}}
objects:
  - {kind: lookup, code: regions, type: text, codes: {east: East, west: 西}}
  - kind: sync
    code: people
    table: {connection: outside, schema: public, name: people}
    columns: {customer: integer, name: text}
  - {kind: folder_load, code: fetch, folder: exchange, pattern: "in*.csv", table: fetched}
  - {kind: logical, code: facts, section: retail, subject_area: sales, type: fact, source: orders}
  - {kind: checks, code: orders, rules: [{check: allowed_values, field: region, values: [east]}]}

  - kind: etl
    code: clean
    nodes:
      - {id: raw, op: input, dataset: orders}
      - {id: known, op: filter, from: [raw], filter: {field: customer, op: not_empty}}
      - {id: out, op: output, from: [known], dataset: sales}
  - kind: workflow
    code: nightly
    nodes:
      - id: add
        etl: clean
        inputs: {raw: {filter: {field: day, op: eq, value: "${bizdate}"}}}
        outputs: {out: {dataset: history, mode: incremental}}

  - {kind: function, code: doubled, parameters: [n], sql: "n * 2"}
  - {kind: resource, code: totals_table, sql: "CREATE TABLE IF NOT EXISTS totals (total INTEGER)"}
  - kind: template
    code: region_total
    version: 1
    parameters: {region: null}
    sql: |
      INCLUDE totals_table;
      INSERT INTO totals SELECT sum(doubled(amount)) FROM facts WHERE region = '${region}'
  - {kind: sql, code: east_total, template: {code: region_total, version: 1}, parameters: {region: east}}

  - kind: dataset
    code: activity
    method: form
    source: orders
    date: {field: day}
    entity: {type: customer, field: customer}
    metrics: [{name: spend, function: sum, field: amount, window: 7}]
    schedule: {at: "02:00"}
  - {kind: entity, code: customer, population: {dataset: orders, field: customer}}
  - {kind: tag, code: spend, method: metric, dataset: activity, metric: spend}
  - kind: tag
    code: tier
    method: rules
    layers: [{value: vip, when: {field: spend, op: ge, value: 10}}]
    default: regular
  - {kind: audience, code: best, when: {field: tier, op: eq, value: vip}}
  - {kind: delivery, code: send, source: best, file: {folder: exchange, format: csv}}
