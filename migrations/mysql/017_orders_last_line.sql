-- +goose Up
-- It tells a page of orders its size. It has no default, so an instance of format 1, which stores no answers, cannot place an order.
SET @statement = IF(EXISTS (
  SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = '{orders}' AND column_name = 'last_line'
), 'DO 0', 'ALTER TABLE {orders} ADD last_line SMALLINT NOT NULL');
PREPARE migration FROM @statement;
EXECUTE migration;
