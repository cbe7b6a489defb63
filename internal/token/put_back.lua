-- Undoes spend.lua. If the token already has an answer, the database refuses a second one.
local token, expiry, lifetime_ms = ARGV[1], ARGV[2], ARGV[3]
redis.call('ZADD', KEYS[1], expiry, token)
redis.call('PEXPIRE', KEYS[1], lifetime_ms)
redis.call('DEL', KEYS[2])
return 'put back'
