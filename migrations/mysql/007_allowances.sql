-- +goose Up
-- The units that a buyer holds, pending or paid, in one flash window.
CREATE TABLE IF NOT EXISTS {allowances} (
  sku       VARBINARY(256) NOT NULL,
  window_ms BIGINT         NOT NULL,
  buyer     VARBINARY(256) NOT NULL,
  used      BIGINT         NOT NULL,
  PRIMARY KEY (sku, window_ms, buyer)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
