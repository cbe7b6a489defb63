-- The get-and-delete. Redis runs a script alone, so of many who send one token, one removes it.
-- KEYS[1] is the buyer's unspent tokens, and KEYS[2] marks this one as in use for a few seconds.
local marker_ms, token = ARGV[1], ARGV[2]
if redis.call('ZREM', KEYS[1], token) == 1 then
  redis.call('SET', KEYS[2], 1, 'PX', marker_ms)
  return 'spent'
end
if redis.call('EXISTS', KEYS[2]) == 1 then
  return 'in use'
end
return 'gone'
