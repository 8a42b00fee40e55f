# Every kind that runs. Each date's result is the same in whatever order the runs come.
objects:
  - kind: sync
    code: synced
    table: {connection: outside, schema: public, name: orders}
    columns: {id: integer, customer: integer, day: date, amount: integer}
    mode: by_date
    date: day
    <<: &nightly
      schedule: {at: "$TIME"}
      running: {retries: 10, retry_seconds: 1}

  - {kind: folder_load, code: fetch, folder: inbox, pattern: "*.csv", table: fetched, <<: *nightly}

  - kind: logical
    code: facts
    section: retail
    subject_area: sales
    type: fact
    source: orders

  - kind: etl
    code: clean
    nodes:
      - {id: raw, op: input, dataset: orders}
      - {id: sold, op: filter, from: [raw], filter: {field: amount, op: gt, value: 0}}
      - {id: out, op: output, from: [sold], dataset: sales}
    <<: *nightly

  - kind: etl
    code: copy
    nodes:
      - {id: raw, op: input, dataset: orders}
      - {id: out, op: output, from: [raw], dataset: copied}
  - kind: workflow
    code: nightly
    nodes:
      # With no key and no cleaning rule, a write that happened twice would show.
      - id: append
        etl: copy
        inputs: &today {raw: {filter: {field: day, op: eq, value: "${bizdate}"}}}
        outputs: {out: {dataset: history, mode: incremental}}
      - id: upsert
        etl: copy
        after: {append: success}
        inputs: *today
        outputs: {out: {dataset: last_orders, mode: incremental, key: [customer]}}
    <<: *nightly

  - kind: sql
    code: add_totals
    sql: |
      CREATE TABLE IF NOT EXISTS totals (day DATE, amount INTEGER);
      INSERT INTO totals SELECT day, sum(amount) FROM facts WHERE day = ${bizdate} GROUP BY day
    <<: *nightly

  - kind: dataset
    code: activity
    method: form
    source: sales
    date: {field: day}
    entity: {type: customer, field: customer}
    metrics: [{name: spend, function: sum, field: amount, window: 7}]
    <<: *nightly

  - {kind: tag, code: spend, method: metric, dataset: activity, metric: spend}
  - kind: tag
    code: tier
    method: rules
    layers: [{value: vip, when: {field: spend, op: ge, value: 400}}]
    default: regular
    <<: *nightly
  - {kind: audience, code: best, when: {field: tier, op: eq, value: vip}, running: {retries: 10, retry_seconds: 1}}

  - kind: delivery
    code: to_table
    source: activity
    table: {connection: outside, schema: public, name: $PROJECT, mode: replace}
    <<: *nightly
  - {kind: delivery, code: to_file, source: activity, file: {folder: outbox, format: csv}, <<: *nightly}
