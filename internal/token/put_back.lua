-- Undoes a spend, while its marker stands. After that a retry may have been told that the token is gone.
local lifetime_ms = ARGV[1]
for i = 1, #KEYS / 2 do
  local unspent, marker = KEYS[2 * i - 1], KEYS[2 * i]
  local token, attempt, expiry = run .. ARGV[3 * i - 1], run .. ARGV[3 * i], ARGV[3 * i + 1]
  if redis.call('GET', marker) == attempt then
    redis.call('DEL', marker)
    redis.call('ZADD', unspent, expiry, token)
    redis.call('PEXPIRE', unspent, lifetime_ms)
  end
end
return {}
