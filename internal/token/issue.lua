-- Stores each token in its buyer's set, scored by its expiry. Answers 0 for a buyer who has too many.
local now, expiry, lifetime_ms, most = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local answers = {}
for i, unspent in ipairs(KEYS) do
  local count = redis.call('ZCARD', unspent)
  if count > 0 then
    count = count - redis.call('ZREMRANGEBYSCORE', unspent, 0, now)
  end
  if count >= most and string.sub(redis.call('ZRANGE', unspent, 0, 0)[1], 1, #run) ~= run then
    count = count - redis.call('ZREMRANGEBYRANK', unspent, 0, 0) -- from an earlier run, so already lost
  end
  answers[i] = 0
  if count < most then
    redis.call('ZADD', unspent, expiry, run .. ARGV[4 + i])
    redis.call('PEXPIRE', unspent, lifetime_ms)
    answers[i] = 1
  end
end
return answers
