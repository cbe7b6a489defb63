package redislock

import "github.com/redis/go-redis/v9"

// prelude is shared by both scripts. The list "line" holds the waiters in order
// of arrival, and the hash "alive" the time at which each loses its place.
const prelude = `
local lock, line, alive = KEYS[1], KEYS[2], KEYS[3]
local me, channel, lease_ms, place_ms = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Gives the lock to the first live waiter, but only for as long as its place
-- would have lasted: it gets a whole lease when it comes to collect.
local function hand_over()
  for _ = 1, redis.call('LLEN', line) do
    local waiter = redis.call('LPOP', line)
    local left_ms = (tonumber(redis.call('HGET', alive, waiter)) or 0) - now_ms()
    redis.call('HDEL', alive, waiter)
    if left_ms > 0 then
      redis.call('SET', lock, waiter, 'PX', left_ms)
      redis.pcall('PUBLISH', channel, waiter) -- if an ACL forbids it, the poll remains
      return waiter
    end
  end
end
`

// queueScript collects the lock if it is the caller's turn and answers 1.
// Otherwise it takes or keeps a place in line and answers 0.
var queueScript = redis.NewScript(prelude + `
local owner = redis.call('GET', lock) or hand_over() or me
if owner == me then
  redis.call('SET', lock, me, 'PX', lease_ms)
  return 1
end
if redis.call('HSET', alive, me, now_ms() + place_ms) == 1 then
  redis.call('RPUSH', line, me)
end
redis.call('PEXPIRE', line, place_ms)
redis.call('PEXPIRE', alive, place_ms)
return 0
`)

// releaseScript passes on the caller's lock and answers 1. If the lock is not
// the caller's, it only takes the caller out of the line and answers 0.
var releaseScript = redis.NewScript(prelude + `
if redis.call('GET', lock) ~= me then
  redis.call('LREM', line, 0, me)
  redis.call('HDEL', alive, me)
  return 0
end
if not hand_over() then
  redis.call('DEL', lock)
end
return 1
`)
