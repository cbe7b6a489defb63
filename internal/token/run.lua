-- Every script starts here. A token is stored under the ID of the history that it was issued in: Redis takes
-- a new replication ID at each restart and each promotion. So a token that was spent cannot come back
-- from a snapshot or a stale replica, because no token from before is found at all.
local run = string.match(redis.call('INFO', 'replication'), 'master_replid:(%x%x%x%x%x%x%x%x%x%x%x%x)')
