-- +goose Up
-- One charge pays one order.
ALTER TABLE {closings}
  DROP KEY closings_by_reference,
  ADD UNIQUE KEY closings_by_reference (payment_reference, reference_scope);
