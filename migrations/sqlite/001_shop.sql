-- +goose Up
-- The same tables as in ../mysql, where they are explained.
CREATE TABLE {skus} (
  sku           TEXT    NOT NULL PRIMARY KEY,
  name          TEXT    NOT NULL,
  price         INTEGER NOT NULL,
  on_sale       BOOLEAN NOT NULL,
  flash         TEXT,
  available     INTEGER NOT NULL,
  reserved      INTEGER NOT NULL,
  sold          INTEGER NOT NULL,
  version       INTEGER NOT NULL,
  terms_version INTEGER NOT NULL,
  CONSTRAINT {skus_never_negative} CHECK (available >= 0 AND reserved >= 0 AND sold >= 0)
) WITHOUT ROWID;

CREATE TABLE {adjustments} (
  seq           INTEGER PRIMARY KEY AUTOINCREMENT,
  sku           TEXT    NOT NULL,
  id            TEXT    NOT NULL,
  delta         INTEGER NOT NULL,
  reason        TEXT    NOT NULL,
  created_by    TEXT    NOT NULL,
  created_at_ms INTEGER NOT NULL,
  UNIQUE (sku, id)
);
CREATE INDEX {adjustments_by_sku} ON {adjustments} (sku, seq);

CREATE TABLE {orders} (
  order_no         TEXT    NOT NULL PRIMARY KEY,
  buyer            TEXT    NOT NULL,
  status           TEXT    NOT NULL,
  total            INTEGER NOT NULL,
  receiver_name    TEXT    NOT NULL,
  receiver_mobile  TEXT    NOT NULL,
  receiver_address TEXT    NOT NULL,
  request_hash     INTEGER NOT NULL,
  created_at_ms    INTEGER NOT NULL,
  expires_at_ms    INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX {orders_by_time} ON {orders} (created_at_ms);
CREATE INDEX {orders_by_buyer} ON {orders} (buyer, created_at_ms);
CREATE INDEX {orders_by_status} ON {orders} (status, created_at_ms);
CREATE INDEX {orders_by_deadline} ON {orders} (status, expires_at_ms);

CREATE TABLE {order_items} (
  order_no      TEXT    NOT NULL,
  line          INTEGER NOT NULL,
  sku           TEXT    NOT NULL,
  name          TEXT    NOT NULL,
  price         INTEGER NOT NULL,
  quantity      INTEGER NOT NULL,
  window_ms     INTEGER,
  per_buyer     INTEGER,
  created_at_ms INTEGER NOT NULL,
  PRIMARY KEY (order_no, line)
) WITHOUT ROWID;
CREATE INDEX {order_items_by_sku} ON {order_items} (sku, created_at_ms);

CREATE TABLE {closings} (
  order_no          TEXT    NOT NULL PRIMARY KEY,
  closed_at_ms      INTEGER NOT NULL,
  payment_reference TEXT    NOT NULL,
  cancel_reason     TEXT    NOT NULL
) WITHOUT ROWID;
CREATE INDEX {closings_by_time} ON {closings} (closed_at_ms);
CREATE INDEX {closings_by_reference} ON {closings} (payment_reference);

CREATE TABLE {refused_payments} (
  seq           INTEGER PRIMARY KEY AUTOINCREMENT,
  order_no      TEXT    NOT NULL,
  reference     TEXT    NOT NULL,
  amount        INTEGER NOT NULL,
  code          TEXT    NOT NULL,
  refused_at_ms INTEGER NOT NULL,
  UNIQUE (order_no, reference)
);

CREATE TABLE {allowances} (
  sku       TEXT    NOT NULL,
  window_ms INTEGER NOT NULL,
  buyer     TEXT    NOT NULL,
  used      INTEGER NOT NULL,
  PRIMARY KEY (sku, window_ms, buyer)
) WITHOUT ROWID;

CREATE TABLE {carts} (
  buyer TEXT NOT NULL PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE {cart_lines} (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  buyer    TEXT    NOT NULL,
  sku      TEXT    NOT NULL,
  quantity INTEGER NOT NULL,
  checked  BOOLEAN NOT NULL,
  ordered  BOOLEAN NOT NULL
);
CREATE UNIQUE INDEX {cart_lines_by_buyer} ON {cart_lines} (buyer, sku);
CREATE INDEX {cart_lines_by_ordered} ON {cart_lines} (ordered);

CREATE TABLE {outbox} (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  topic         TEXT    NOT NULL,
  body          TEXT    NOT NULL,
  created_at_ms INTEGER NOT NULL,
  due_at_ms     INTEGER NOT NULL
);
CREATE INDEX {outbox_by_topic} ON {outbox} (topic, due_at_ms);

CREATE TABLE {locks} (
  name          TEXT    NOT NULL PRIMARY KEY,
  owner         TEXT    NOT NULL DEFAULT '',
  expires_at_ms INTEGER NOT NULL DEFAULT 0,
  next_owner    TEXT    NOT NULL DEFAULT '',
  next_until_ms INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
