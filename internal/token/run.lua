-- Every script starts here. A token is stored under the ID of the Redis process that issued it. So after a
-- restart or a failover no earlier token is found, and one that was spent cannot come back from a snapshot.
local run = string.match(redis.call('INFO', 'server'), 'run_id:(%x%x%x%x%x%x%x%x%x%x%x%x)')
