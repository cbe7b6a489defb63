-- +goose Up
CREATE TABLE IF NOT EXISTS {order_items} (
  order_no      VARBINARY(32)  NOT NULL,
  line          SMALLINT       NOT NULL,
  sku           VARBINARY(256) NOT NULL,
  name          VARCHAR(200)   NOT NULL,
  price         BIGINT         NOT NULL,
  quantity      BIGINT         NOT NULL,
  window_ms     BIGINT         NULL,     -- the start of the flash window that it was placed in
  per_buyer     BIGINT         NULL,     -- the limit that it was placed under
  created_at_ms BIGINT         NOT NULL, -- the order's, so that one index lists a SKU's orders
  PRIMARY KEY (order_no, line),
  KEY order_items_by_sku (sku, created_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
