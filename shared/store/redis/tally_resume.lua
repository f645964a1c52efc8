-- Writes one step of a tally that is being resumed. The tally does not exist until its last step writes info.
--
-- Several processes may resume the same copy at once. They share the loading hash, which says which part
-- comes next; a step of any other part is ignored. Its run changes whenever the loading starts again, so
-- that a part whose first steps were lost is never taken for whole. The reply is the run and the next part.
local info, votes, voters, log, loading = KEYS[1], KEYS[2], KEYS[3], KEYS[5], KEYS[6]
local copy, parts, part, knownRun, newRun, endsPart = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6] == '1'
local revision, shape, deadline, dropAt, change, epoch, version, ballots = unpack(ARGV, 7, 14)
-- Two lists follow: mark and count; voter and marks.
local firstCount = 16
local firstVoter = firstCount + 2 * ARGV[15]
local done = { '', parts }

if redis.call('EXISTS', info) == 1 then return done end
local loadingCopy, run, nextPart = unpack(redis.call('HMGET', loading, 'copy', 'run', 'next'))
if loadingCopy ~= copy then
  run, nextPart = newRun, '0'
  redis.call('UNLINK', votes, voters, log)
  redis.call('HSET', loading, 'copy', copy, 'run', run, 'next', 0, 'counters', 0)
end
if part ~= nextPart or (knownRun ~= '' and knownRun ~= run) then return { run, nextPart } end

if firstVoter > firstCount then
  redis.call('HINCRBY', loading, 'counters', redis.call('HSET', votes, unpack(ARGV, firstCount, firstVoter - 1)))
end
if #ARGV >= firstVoter then redis.call('HSET', voters, unpack(ARGV, firstVoter)) end
if endsPart then nextPart = tostring(redis.call('HINCRBY', loading, 'next', 1)) end

if nextPart == parts then
  redis.call('HSET', info, 'revision', revision, 'shape', shape, 'deadline', deadline, 'change', change, 'held', 0, 'listed', 0,
    'epoch', epoch, 'version', version, 'ballots', ballots, 'counters', redis.call('HGET', loading, 'counters'),
    'archived', epoch .. '.' .. version)
  -- The empty field makes both hashes exist, so that they share the expiry of info.
  redis.call('HSET', votes, '', '')
  redis.call('HSET', voters, '', '')
  redis.call('UNLINK', loading)
end
for _, key in ipairs({ info, votes, voters, loading }) do
  if dropAt == '0' then redis.call('PERSIST', key) else redis.call('PEXPIREAT', key, dropAt) end
end
-- Finished, or so long expired that nothing is kept.
if redis.call('EXISTS', loading) == 0 then return done end
return { run, nextPart }
