-- +goose Up
CREATE TABLE IF NOT EXISTS {outbox} (
  id            BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
  topic         VARBINARY(16) NOT NULL,
  body          MEDIUMTEXT    NOT NULL,
  created_at_ms BIGINT        NOT NULL,
  due_at_ms     BIGINT        NOT NULL,
  KEY outbox_by_topic (topic, due_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
