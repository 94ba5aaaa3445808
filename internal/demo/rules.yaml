datasets:
  - name: Orders mart
    tables: [customers, lineitem, orders, products]
    dataSource: {name: shop, envType: Prod}
    schedule: every 6h
    owner: analytics
    tags: [core]
rules:
  - name: Catch breaking changes
    assertion: change for schema
    warn: [when any changes]
    fail: [when breaking change]
---
datasets:
  - name: Click stream
    tables: ["events_*"]
    dataSource: {name: shop, envType: Prod}
    schedule: every 6h
    owner: growth
rules:
  - name: Events keep their shape
    assertion: change for schema
    warn: [when any changes, when table add]
    fail: [when column delete, when column type change]
---
datasets:
  - name: Finance
    tables: ["fin_*"]
    dataSource: {name: shop, envType: Prod}
    schedule: every 6h
    owner: finance
    tags: [core, audited]
rules:
  - name: What the ledger export reads
    assertion: expected schema
    tables: [fin_invoices]
    fields: [invoice_id, order_id, net, vat, issued_on]
  - templateId: "SYSTEM:table:schema:any_changes"
---
datasets:
  - name: Outlets
    tables: ["stock_*"]
    dataSource: {name: shop, envType: Prod}
    schedule: every 6h
    owner: logistics
rules:
  - name: Catch breaking changes
    assertion: change for schema
    warn: [when any changes]
    fail: [when breaking change]
  - name: Outlets stay alike
    assertion: same schema
    across: tables
    level: warn
