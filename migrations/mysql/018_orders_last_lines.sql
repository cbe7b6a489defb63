-- +goose Up
UPDATE {orders} o JOIN (SELECT order_no, MAX(line) AS line FROM {order_items} WHERE line > 0 GROUP BY order_no) i ON i.order_no = o.order_no
SET o.last_line = i.line;

-- Format 1 kept its tombstones here. Its tokens cannot be spent any more, so there is nothing left for them to stop.
DELETE FROM {orders} WHERE status = 'void';
