-- Decides and counts one batch of votes; store.Outcome explains the letters.
-- Redis cannot roll a script back, so nothing here may fail after the first vote is written.
--
-- Plain votes, which need no look-up, share one outcome and arrive summed. The reply is their
-- outcome, then two bytes for each other vote: its outcome and its FirstLen. It is nil when
-- there is no tally, and the time when the poll must first be listed for the archiver.
local info, votes, voters, retries, log, sent = unpack(KEYS)
local serial, revision, shape, listedUntil = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[7])
local keyLife, sentLife, plain = tonumber(ARGV[8]), ARGV[9], tonumber(ARGV[10])
-- Three lists follow: voter and marks of plain votes; mark and sum; and marks, voter, key and barred.
local firstVoter = 13
local firstSum = firstVoter + 2 * ARGV[11]
local firstChecked = firstSum + 2 * ARGV[12]

local gateRevision, gateShape, deadline, change, held, listed, version, ballots, counters = unpack(redis.call(
  'HMGET', info, 'revision', 'shape', 'deadline', 'change', 'held', 'listed', 'version', 'ballots', 'counters'))
if not gateRevision then return false end
counters = tonumber(counters) or 0

if tonumber(revision) > tonumber(gateRevision) then
  gateShape, deadline, change, held = shape, ARGV[4], ARGV[6], 0
  redis.call('HSET', info, 'revision', revision, 'shape', shape, 'deadline', deadline, 'change', change, 'held', 0)
  for _, key in ipairs({ info, votes, voters }) do
    if ARGV[5] == '0' then redis.call('PERSIST', key) else redis.call('PEXPIREAT', key, ARGV[5]) end
  end
  if redis.call('EXISTS', info) == 0 then return false end
end
if plain == 0 and firstChecked > #ARGV then return 'k' end

-- A sender numbers its batches. A repeat gets the first reply, and one that it gave up on counts nothing.
local last = redis.call('GET', sent)
if last then
  local lastSerial, reply = string.match(last, '^(%d+) (.*)$')
  if lastSerial == serial then return reply end
  if tonumber(lastSerial) > tonumber(serial) then return redis.error_reply('ERR this batch was abandoned') end
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local shut
if deadline ~= '0' and now >= tonumber(deadline) then
  shut = 'c'
elseif shape ~= gateShape or now < tonumber(held) then
  shut = 'e'
elseif counters >= maxCounters then
  shut = 'f'
elseif now >= tonumber(listed) then
  if now >= listedUntil then return now end
  redis.call('HSET', info, 'listed', ARGV[7])
end

local reply, sums, counted, added = { shut or 'k' }, {}, 0, 0
if not shut then
  counted, added = plain, plain
  if firstSum > firstVoter then redis.call('HSET', voters, unpack(ARGV, firstVoter, firstSum - 1)) end
  for i = firstSum, firstChecked - 1, 2 do sums[ARGV[i]] = tonumber(ARGV[i + 1]) end
end

-- Returns what command answers for the checked votes' non-empty values in one column, by value.
local function lookUp(command, key, column)
  local names, found = {}, {}
  for i = firstChecked + column, #ARGV, 4 do
    if ARGV[i] ~= '' then names[#names + 1] = ARGV[i] end
  end
  if #names > 0 then
    for i, value in ipairs(redis.call(command, key, unpack(names))) do found[names[i]] = value end
  end
  return found
end

local function add(marks, amount)
  for mark in string.gmatch(marks, '%S+') do sums[mark] = (sums[mark] or 0) + amount end
end

local ballotOf, scoreOf = lookUp('HMGET', voters, 1), lookUp('ZMSCORE', retries, 2)
local newBallots, newKeys = {}, {}
for i = firstChecked, #ARGV, 4 do
  local marks, voter, key = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  local earlier, outcome, firstLen = ballotOf[voter], 'k', 0
  if scoreOf[key] then
    outcome, firstLen = 'r', scoreOf[key] % 1000
  elseif shut then
    outcome = shut
  elseif ARGV[i + 3] == '1' then
    outcome = 'b'
  elseif earlier and change ~= '1' then
    outcome = 'v'
  else
    counted = counted + 1
    add(marks, 1)
    if earlier then
      outcome = 'p'
      add(earlier, -1)
    else
      added = added + 1
    end
    if voter ~= '' then
      ballotOf[voter] = marks
      table.insert(newBallots, voter)
      table.insert(newBallots, marks)
    end
    if key ~= '' then
      -- A key's score is its time, with the ballot's length in place of the milliseconds.
      scoreOf[key] = time[1] * 1000 + select(2, string.gsub(marks, ' ', ' ')) + 1
      table.insert(newKeys, scoreOf[key])
      table.insert(newKeys, key)
    end
  end
  reply[#reply + 1] = outcome .. string.char(firstLen)
end
reply = table.concat(reply)
if counted == 0 then return reply end

if #newBallots > 0 then redis.call('HSET', voters, unpack(newBallots)) end
if #newKeys > 0 then
  redis.call('ZADD', retries, unpack(newKeys))
  redis.call('ZREMRANGEBYSCORE', retries, '-inf', now - keyLife - 1000)
  redis.call('PEXPIRE', retries, keyLife)
end
for mark, sum in pairs(sums) do
  if sum ~= 0 then
    local count = redis.call('HINCRBY', votes, mark, sum)
    if count == sum then counters = counters + 1 elseif count == 0 then counters = counters - 1 end
  end
end
if ballots + added > loggedAbove then
  -- An entry is the version before this batch, on a line of its own, and a poll.VoterList.
  local entry = { version }
  if firstSum > firstVoter then entry[2] = table.concat(ARGV, '\n', firstVoter, firstSum - 1) end
  if #newBallots > 0 then entry[#entry + 1] = table.concat(newBallots, '\n') end
  entry[#entry + 1] = ''
  redis.call('ZADD', log, version + counted, table.concat(entry, '\n'))
  redis.call('ZREMRANGEBYSCORE', log, '-inf', version - logLength)
  redis.call('PEXPIRE', log, keyLife)
end
redis.call('HSET', info, 'version', version + counted, 'ballots', ballots + added, 'counters', counters)
redis.call('SET', sent, serial .. ' ' .. reply, 'PX', sentLife)
return reply
