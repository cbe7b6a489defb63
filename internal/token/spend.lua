-- The get-and-delete, for each token. Redis runs a script alone, so of many who send one token, one gets it.
local now, attempt, marker_ms = tonumber(ARGV[1]), run .. ARGV[2], ARGV[3]
local GONE, SPENT, IN_USE = 0, 1, 2
local answers = {}
for i = 1, #KEYS / 2 do
  local unspent, marker, token = KEYS[2 * i - 1], KEYS[2 * i], run .. ARGV[3 + i]
  local expiry = redis.call('ZSCORE', unspent, token)
  if expiry and tonumber(expiry) > now then
    redis.call('ZREM', unspent, token)
    redis.call('SET', marker, attempt, 'PX', marker_ms)
    answers[i] = SPENT
  else
    answers[i] = redis.call('EXISTS', marker) == 1 and IN_USE or GONE
  end
end
return answers
