-- +goose Up
-- IDs are VARBINARY throughout, so that they compare exactly. Times are Unix milliseconds.
CREATE TABLE IF NOT EXISTS {skus} (
  sku           VARBINARY(256) NOT NULL PRIMARY KEY,
  name          VARCHAR(200)   NOT NULL,
  price         BIGINT         NOT NULL,
  on_sale       BOOLEAN        NOT NULL,
  flash         VARCHAR(500)   NULL,     -- JSON, as the API shows it
  available     BIGINT         NOT NULL,
  reserved      BIGINT         NOT NULL,
  sold          BIGINT         NOT NULL,
  version       BIGINT         NOT NULL, -- raised by every write
  terms_version BIGINT         NOT NULL, -- raised when name, price, on_sale or flash is set
  CONSTRAINT {skus_never_negative} CHECK (available >= 0 AND reserved >= 0 AND sold >= 0)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
