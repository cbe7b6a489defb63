-- +goose Up
-- SQLite cannot add a column with no default, so the table is made anew.
CREATE TABLE {closings}_new (
  order_no          TEXT    NOT NULL PRIMARY KEY,
  closed_at_ms      INTEGER NOT NULL,
  payment_reference TEXT    NOT NULL,
  cancel_reason     TEXT    NOT NULL,
  reference_scope   TEXT    NOT NULL
) WITHOUT ROWID;
INSERT INTO {closings}_new
SELECT *, IIF(payment_reference = '' OR ROW_NUMBER() OVER (PARTITION BY payment_reference ORDER BY closed_at_ms, order_no) > 1, order_no, '')
FROM {closings};
DROP TABLE {closings};
ALTER TABLE {closings}_new RENAME TO {closings};
CREATE INDEX {closings_by_time} ON {closings} (closed_at_ms);
CREATE UNIQUE INDEX {closings_by_reference} ON {closings} (payment_reference, reference_scope);
