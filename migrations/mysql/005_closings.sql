-- +goose Up
-- How an order was paid or cancelled. It stands apart so that placing an order pays for none of its indexes.
CREATE TABLE IF NOT EXISTS {closings} (
  order_no          VARBINARY(32)  NOT NULL PRIMARY KEY,
  closed_at_ms      BIGINT         NOT NULL,
  payment_reference VARBINARY(256) NOT NULL, -- empty when cancelled
  cancel_reason     VARBINARY(7)   NOT NULL, -- empty when paid
  KEY closings_by_time (closed_at_ms),
  KEY closings_by_reference (payment_reference)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
