-- +goose Up
-- A reference can be 255 characters. reference_scope has no default, so an instance of format 1 cannot close an order.
SET @statement = IF(EXISTS (
  SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = '{closings}' AND column_name = 'reference_scope'
), 'DO 0', 'ALTER TABLE {closings}
  MODIFY payment_reference VARBINARY(1020) NOT NULL,
  ADD reference_scope VARBINARY(32) NOT NULL');
PREPARE migration FROM @statement;
EXECUTE migration;
