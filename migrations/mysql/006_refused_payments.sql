-- +goose Up
CREATE TABLE IF NOT EXISTS {refused_payments} (
  seq           BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
  order_no      VARBINARY(32)  NOT NULL,
  reference     VARBINARY(256) NOT NULL,
  amount        BIGINT         NOT NULL,
  code          VARBINARY(32)  NOT NULL,
  refused_at_ms BIGINT         NOT NULL,
  UNIQUE KEY refused_payments_by_order (order_no, reference)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
