package redislock

import "github.com/redis/go-redis/v9"

// prelude is shared by both scripts. KEYS[1] is the lock, KEYS[2] lists the waiters in order
// of arrival, and the hash KEYS[3] has the time at which each loses its place.
// Managed clusters refuse a script that reaches a key through a variable.
const prelude = `
local me, channel, lease_ms, place_ms = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Gives the lock to the first live waiter, but only for as long as its place
-- would have lasted: it gets a whole lease when it comes to collect.
local function hand_over()
  for _ = 1, redis.call('LLEN', KEYS[2]) do
    local waiter = redis.call('LPOP', KEYS[2])
    local left_ms = (tonumber(redis.call('HGET', KEYS[3], waiter)) or 0) - now_ms()
    redis.call('HDEL', KEYS[3], waiter)
    if left_ms > 0 then
      redis.call('SET', KEYS[1], waiter, 'PX', left_ms)
      redis.pcall('PUBLISH', channel, waiter) -- if an ACL forbids it, the poll remains
      return waiter
    end
  end
end
`

// queueScript collects the lock if it is the caller's turn and answers 1.
// Otherwise it takes or keeps a place in line and answers 0.
var queueScript = redis.NewScript(prelude + `
local owner = redis.call('GET', KEYS[1]) or hand_over() or me
if owner == me then
  redis.call('SET', KEYS[1], me, 'PX', lease_ms)
  return 1
end
if redis.call('HSET', KEYS[3], me, now_ms() + place_ms) == 1 then
  redis.call('RPUSH', KEYS[2], me)
end
redis.call('PEXPIRE', KEYS[2], place_ms)
redis.call('PEXPIRE', KEYS[3], place_ms)
return 0
`)

// releaseScript passes on the caller's lock and answers 1. If the lock is not
// the caller's, it only takes the caller out of the line and answers 0.
var releaseScript = redis.NewScript(prelude + `
if redis.call('GET', KEYS[1]) ~= me then
  redis.call('LREM', KEYS[2], 0, me)
  redis.call('HDEL', KEYS[3], me)
  return 0
end
if not hand_over() then
  redis.call('DEL', KEYS[1])
end
return 1
`)
