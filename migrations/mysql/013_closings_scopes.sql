-- +goose Up
-- A payment's scope is empty. A cancel's is its own order number, and so is that of a later payment with the same
-- reference, which format 1 allowed.
UPDATE {closings} c JOIN (
  SELECT order_no, payment_reference, ROW_NUMBER() OVER (PARTITION BY payment_reference ORDER BY closed_at_ms, order_no) AS place
  FROM {closings}
) ranked ON ranked.order_no = c.order_no
SET c.reference_scope = c.order_no
WHERE ranked.payment_reference = '' OR ranked.place > 1;
