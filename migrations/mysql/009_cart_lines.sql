-- +goose Up
-- A line that is changed gets a new id, so an id always means the same goods.
CREATE TABLE IF NOT EXISTS {cart_lines} (
  id       BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
  buyer    VARBINARY(256) NOT NULL,
  sku      VARBINARY(256) NOT NULL,
  quantity BIGINT         NOT NULL,
  checked  BOOLEAN        NOT NULL,
  ordered  BOOLEAN        NOT NULL, -- hidden from the order's commit until it is deleted
  UNIQUE KEY cart_lines_by_buyer (buyer, sku),
  KEY cart_lines_by_ordered (ordered)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
