# Every key, condition and system template that has been released. This file only ever gains lines.
x-anything: &keys [id, total]
computeResource: {name: any}
templates:
  - {name: Keys, locked: true, assertion: expected schema, fields: *keys}
datasets:
  - type: Table
    name: Shop
    identity: shop-1
    tables: [orders, "sales.*"]
    exclude: ["sales.tmp_?"]
    shards: ["sales.events_*"]
    grace: 15m
    dataSource: {name: shop, envType: Dev}
    schedule: every 15m
    timezone: Europe/Berlin
    live: true
    owner: ann
    tags: [core]
    channels: [team]
    filter: dt = 1
rules:
  - assertion: change for schema
    name: Changes
    identity: changes-1
    description: Any text
    tags: [core]
    enabled: false
    tables: [orders]
    severity: High
    coverage: 0.5
    filter: dt = 1
    rowFields: [total]
    metadata: {team: sales}
    pass: when = 0
    templateParameters: {a: b}
    ignoreColumns: ["_fivetran_*"]
    warn:
      - when any changes
      - when column add
      - when column index change
      - when table add
      - when column nullability change
      - when column default change
      - when column comment change
    fail:
      - when column delete
      - when column type change
      - when breaking change
      - when table delete
      - when primary key change
      - when partition change
      - when change breaks writers
      - when change hits exposure
      - when column attribute change
      - when constraint change
      - when view definition change
  - assertion: expected schema
    fields: *keys
    allowOtherFields: false
    types: {id: bigint}
    notNull: [id]
    primaryKey: [id]
    forbidden: ["*_ssn"]
    ordered: true
    level: warn
  - assertion: same schema
    across: tables
    level: warn
    ignoreColumns: [note]
  - {assertion: same schema, across: schemas}
  - templateId: "SAVED:Keys"
  - templateId: "SYSTEM:table:schema:any_changes"
  - templateId: "SYSTEM:table:schema:column_delete"
  - templateId: "SYSTEM:table:schema:column_add"
  - templateId: "SYSTEM:table:schema:column_index_change"
  - templateId: "SYSTEM:table:schema:column_type_change"
---
sources:
  - name: shop
    envType: Dev
    engine: postgres
    settings: {host: db.example.com, port: 5433, database: shop, user: reader}
    secrets:
      password: ${file:secrets/shop password}
    maxScans: 4
    readTimeout: 90s
  - name: depot
    url: ${env:DEPOT_URL}
channels:
  - name: team
    kind: slack
    secrets: {url: "${env:SLACK_URL}"}
    levels: [fail, error]
    allDatasets: false
