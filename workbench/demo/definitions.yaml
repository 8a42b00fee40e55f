project: demo
name: Demo shop
description: A generated coffee shop, to look around in.
objects:
  - {kind: lookup, code: plans, name: Membership plans, type: integer, codes: {1: Basic, 2: Plus, 3: Premium}}

  - kind: etl
    code: sales_reports
    name: Sales reports
    description: Daily revenue by channel, and each product's rank.
    nodes:
      - {id: orders, op: input, dataset: orders}
      - {id: sold, op: filter, label: No returns, from: [orders], filter: {field: quantity, op: gt, value: 0}}
      - {id: dated, op: formula, from: [sold], columns: {day: "CAST(ordered_at AS DATE)"}}
      - id: daily
        op: group
        from: [dated]
        by: [day, channel]
        metrics:
          - {name: revenue, function: sum, field: amount}
          - {name: orders, function: count_distinct, field: order_id}
      - {id: daily_out, op: output, from: [daily], dataset: daily_sales, name: Daily sales, folder: Reports, accelerate: [day]}
      - id: ranked
        op: sql
        from: [sold]
        sql: |
          SELECT product, sum(amount) AS revenue,
            rank() OVER (ORDER BY sum(amount) DESC) AS place
          FROM sold GROUP BY product ORDER BY place
      - {id: ranked_out, op: output, from: [ranked], dataset: top_products, name: Top products, folder: Reports}
    schedule: {at: "01:00"}

  - kind: dataset
    code: customer_activity
    name: Customer activity
    description: What each customer bought lately. Returns are left out.
    method: form
    source: orders
    date: {field: ordered_at}
    entity: {type: customer, field: customer_id}
    filter: {field: quantity, op: gt, value: 0}
    metrics:
      - {name: orders_7d, function: count_distinct, field: order_id, window: 7}
      - {name: orders_30d, function: count_distinct, field: order_id, window: 30}
      - {name: spend_7d, function: sum, field: amount, window: 7}
      - {name: spend_30d, function: sum, field: amount, window: 30, description: Spend in the last 30 days}
      - {name: last_order, function: max, field: ordered_at, window: all}
      - {name: plan, function: max, field: plan, window: all, lookup: plans}
    schedule: {at: "02:00"}
    data: {wait_for_day: false}   # No new orders arrive in the demo.

  - {kind: tag, code: spend_30d, name: Monthly spend, method: metric, dataset: customer_activity, metric: spend_30d}
  - {kind: tag, code: plan, name: Membership plan, method: metric, dataset: customer_activity, metric: plan}
  - {kind: tag, code: orders_7d, name: Weekly orders, method: metric, dataset: customer_activity, metric: orders_7d}

  - kind: tag
    code: tier
    name: Tier
    description: By what a customer spent in the last 30 days.
    category: Value
    method: rules
    layers:
      - {value: vip, when: {field: spend_30d, op: ge, value: 150}}
      - {value: loyal, when: {field: spend_30d, op: ge, value: 60}}
    default: regular

  - kind: audience
    code: cooling_off
    name: Cooling off
    description: Good customers who have not ordered this week. A tenth are held out.
    when: {all: [{field: tier, op: in, value: [vip, loyal]}, {field: orders_7d, op: eq, value: 0}]}
    split: {holdout: 10}

  - kind: audience
    code: ready_to_upgrade
    name: Ready to upgrade
    description: The best customers who are still on the Basic plan.
    when: {all: [{field: tier, op: eq, value: vip}, {field: plan, op: eq, value: 1}]}

  - kind: dataset
    code: channel_trends
    name: Channel trends
    description: Revenue by channel. It waits for Sales reports, and rests on Sundays.
    method: form
    source: daily_sales
    date: {field: day}
    entity: {type: channel, field: channel}
    metrics:
      - {name: revenue_7d, function: sum, field: revenue, window: 7}
      - {name: revenue_week_before, function: sum, field: revenue, window: {from: 13, to: 7}}
    schedule:
      at: "01:00"
      conditions: [{name: Sunday, when: {field: weekday, op: eq, value: 7}, type: dry_run}]
    data: {wait_for_day: false}

  - kind: etl
    code: order_totals
    name: Order totals
    description: One row for each order. Its workflow runs it on one day's orders.
    nodes:
      - {id: orders, op: input, dataset: orders}
      - id: totals
        op: group
        from: [orders]
        by: [order_id, channel]
        metrics:
          - {name: ordered_at, function: min, field: ordered_at}
          - {name: total, function: sum, field: amount}
      - {id: out, op: output, from: [totals], dataset: all_order_totals}

  - kind: workflow
    code: nightly_orders
    name: Nightly orders
    description: Adds each day's orders to a history.
    nodes:
      - id: add_day
        etl: order_totals
        inputs:
          orders: {filter: {field: ordered_at, op: eq, value: "${bizdate}"}}
        outputs:
          out: {dataset: order_history, name: Order history, folder: Reports, key: [order_id]}
    schedule: {at: "01:30"}
    data: {wait_for_day: false}

  - kind: sql
    code: big_orders_daily
    name: Big orders
    description: Keeps each day's large orders in a partition. Run it for a date, or backfill it.
    parameters: {floor: 50}
    sql: |
      CREATE TABLE IF NOT EXISTS big_orders (order_id INTEGER, total DECIMAL(18, 2))
      PARTITIONED BY (ds TEXT);

      INSERT OVERWRITE TABLE big_orders PARTITION (ds = '${bizdate}')
      SELECT order_id, sum(amount)
      FROM orders
      WHERE CAST(ordered_at AS DATE) = ${bizdate}
      GROUP BY order_id
      HAVING sum(amount) >= ${floor};

  - kind: checks
    code: daily_sales
    rules:
      - {check: unique, fields: [day, channel]}
      - {check: allowed_values, field: channel, values: [web, app, store]}
      - {check: freshness, field: day, days: 2}
  - kind: checks
    code: customer_activity
    rules:
      - {check: row_count, below: 30, above: 50}
