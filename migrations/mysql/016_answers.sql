-- +goose Up
-- What became of each spent token, for three hours. The key lets a token end only once: as an order, or refused.
CREATE TABLE IF NOT EXISTS {answers} (
  token          VARBINARY(32)  NOT NULL PRIMARY KEY,
  buyer          VARBINARY(256) NOT NULL, -- these three are empty for an order, whose own row has them
  request_hash   BIGINT         NOT NULL,
  refusal        MEDIUMTEXT     NOT NULL, -- JSON
  answered_at_ms BIGINT         NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
