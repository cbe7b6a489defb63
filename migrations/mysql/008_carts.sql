-- +goose Up
-- A buyer's row is locked while their cart changes, so that its line limit holds.
CREATE TABLE IF NOT EXISTS {carts} (
  buyer VARBINARY(256) NOT NULL PRIMARY KEY
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
