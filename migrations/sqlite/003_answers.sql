-- +goose Up
CREATE TABLE {answers} (
  token          TEXT    NOT NULL PRIMARY KEY,
  buyer          TEXT    NOT NULL,
  request_hash   INTEGER NOT NULL,
  refusal        TEXT    NOT NULL,
  answered_at_ms INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE {orders}_new (
  order_no         TEXT    NOT NULL PRIMARY KEY,
  buyer            TEXT    NOT NULL,
  status           TEXT    NOT NULL,
  total            INTEGER NOT NULL,
  receiver_name    TEXT    NOT NULL,
  receiver_mobile  TEXT    NOT NULL,
  receiver_address TEXT    NOT NULL,
  request_hash     INTEGER NOT NULL,
  created_at_ms    INTEGER NOT NULL,
  expires_at_ms    INTEGER NOT NULL,
  last_line        INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO {orders}_new
SELECT *, (SELECT COALESCE(MAX(line), 0) FROM {order_items} i WHERE i.order_no = o.order_no) FROM {orders} o WHERE status <> 'void';
DROP TABLE {orders};
ALTER TABLE {orders}_new RENAME TO {orders};
CREATE INDEX {orders_by_time} ON {orders} (created_at_ms);
CREATE INDEX {orders_by_buyer} ON {orders} (buyer, created_at_ms);
CREATE INDEX {orders_by_status} ON {orders} (status, created_at_ms);
CREATE INDEX {orders_by_deadline} ON {orders} (status, expires_at_ms);
