-- +goose Up
-- A used reference is kept even when its notice names no order of ours.
ALTER TABLE {refused_payments}
  MODIFY order_no  VARBINARY(256)  NOT NULL,
  MODIFY reference VARBINARY(1020) NOT NULL;
