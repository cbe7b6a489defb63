-- +goose Up
-- A row whose status is 'void' is no order: it holds the number of a token that was finally refused.
CREATE TABLE IF NOT EXISTS {orders} (
  order_no         VARBINARY(32)  NOT NULL PRIMARY KEY,
  buyer            VARBINARY(256) NOT NULL,
  status           VARBINARY(9)   NOT NULL,
  total            BIGINT         NOT NULL,
  receiver_name    VARCHAR(200)   NOT NULL,
  receiver_mobile  VARCHAR(32)    NOT NULL,
  receiver_address VARCHAR(500)   NOT NULL,
  request_hash     BIGINT         NOT NULL,
  created_at_ms    BIGINT         NOT NULL,
  expires_at_ms    BIGINT         NOT NULL,
  KEY orders_by_time (created_at_ms),
  KEY orders_by_buyer (buyer, created_at_ms),
  KEY orders_by_status (status, created_at_ms),
  KEY orders_by_deadline (status, expires_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
