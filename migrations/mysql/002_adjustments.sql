-- +goose Up
CREATE TABLE IF NOT EXISTS {adjustments} (
  seq           BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
  sku           VARBINARY(256) NOT NULL,
  id            VARBINARY(256) NOT NULL,
  delta         BIGINT         NOT NULL,
  reason        VARCHAR(200)   NOT NULL,
  created_by    VARBINARY(256) NOT NULL,
  created_at_ms BIGINT         NOT NULL,
  UNIQUE KEY adjustments_by_id (sku, id),
  KEY adjustments_by_sku (sku, seq)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
