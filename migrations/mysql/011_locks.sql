-- +goose Up
CREATE TABLE IF NOT EXISTS {locks} (
  name          VARBINARY(300) NOT NULL PRIMARY KEY,
  owner         VARBINARY(64)  NOT NULL DEFAULT '',
  expires_at_ms BIGINT         NOT NULL DEFAULT 0,
  next_owner    VARBINARY(64)  NOT NULL DEFAULT '', -- a waiter that has claimed the next turn
  next_until_ms BIGINT         NOT NULL DEFAULT 0
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
