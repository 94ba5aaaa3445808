CREATE TABLE customers (
    customer_id bigint PRIMARY KEY,
    email       varchar(120) NOT NULL,
    full_name   varchar(80),
    phone       varchar(20),
    country     char(2),
    created_at  timestamp NOT NULL
);
CREATE TABLE products (
    product_id bigint PRIMARY KEY,
    sku        varchar(20) NOT NULL,
    title      varchar(80) NOT NULL,
    list_price decimal(10,2),
    in_stock   int
);
CREATE TABLE orders (
    order_id    bigint PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES customers (customer_id),
    status      varchar(16) NOT NULL,
    total       decimal(10,2),
    currency    char(3),
    coupon_code varchar(24),
    placed_at   timestamp NOT NULL
);
CREATE TABLE lineitem (
    l_orderkey   bigint NOT NULL,
    l_partkey    bigint NOT NULL,
    l_suppkey    bigint,
    l_linenumber int,
    l_quantity   decimal(15,2),
    l_comment    varchar(44),
    l_discount   decimal(15,2),
    l_tax        decimal(15,2)
);
CREATE VIEW supplier_volume AS SELECT l_suppkey, COUNT(*) AS line_count FROM lineitem GROUP BY l_suppkey;
CREATE VIEW mailing_list AS SELECT email, full_name FROM customers;

CREATE TABLE fin_invoices (
    invoice_id bigint PRIMARY KEY,
    order_id   bigint NOT NULL,
    net        decimal(12,2) NOT NULL,
    vat        decimal(12,2) NOT NULL,
    issued_on  date NOT NULL
);
CREATE TABLE fin_payments (
    payment_id bigint PRIMARY KEY,
    invoice_id bigint NOT NULL REFERENCES fin_invoices (invoice_id),
    amount     decimal(12,2) NOT NULL,
    method     varchar(16),
    paid_at    timestamp
);

CREATE TABLE events_page_view (event_id bigint PRIMARY KEY, session_id int, url varchar(200), referrer varchar(200), seen_at timestamp);
CREATE TABLE events_add_to_cart (event_id bigint PRIMARY KEY, session_id int, product_id bigint, quantity int, seen_at timestamp);
CREATE TABLE events_checkout (event_id bigint PRIMARY KEY, session_id int, order_id bigint, step varchar(16), seen_at timestamp);

-- Each outlet has its own copy.
CREATE TABLE stock_berlin (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);
CREATE TABLE stock_dublin (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);
CREATE TABLE stock_lisbon (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);
CREATE TABLE stock_madrid (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);
CREATE TABLE stock_oslo (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);
CREATE TABLE stock_paris (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);
CREATE TABLE stock_prague (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);
CREATE TABLE stock_vienna (product_id bigint PRIMARY KEY, units int NOT NULL, shelf varchar(8), counted_on date);

-- What dbt builds.
CREATE TABLE supplier_scores (supplier_id bigint, line_count int);
CREATE TABLE daily_revenue (day date, currency char(3), revenue decimal(14,2));
CREATE TABLE basket_sizes (order_id bigint, units int);
CREATE TABLE sms_audience (customer_id bigint, phone varchar(20));
