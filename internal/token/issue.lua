-- Adds a token to KEYS[1], its buyer's unspent tokens, which are scored by their expiry.
local now, expiry, lifetime_ms, most, token = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5]
if redis.call('ZCARD', KEYS[1]) >= most then
  redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
  if redis.call('ZCARD', KEYS[1]) >= most then
    return 'too many'
  end
end
redis.call('ZADD', KEYS[1], expiry, token)
redis.call('PEXPIRE', KEYS[1], lifetime_ms)
return 'issued'
