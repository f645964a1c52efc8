-- Decides and counts batches of votes, each on one poll; store.Outcome explains the letters.
--
-- KEYS holds the sender's key, then five keys for each poll. ARGV holds the sender's serial and the time until which
-- these polls are listed for the archiver, then for each batch: revision, shape, the rest of the gate, four packed
-- numbers, and three lists: voter and marks of plain votes; mark and sum; and marks, voter, key and condition.
-- The condition is '!' for a barred vote, or else the counter that the vote needs, if any.
-- Plain votes need no lookup, so they share one outcome and arrive summed.
--
-- The reply is the time in seconds, a space, a result for each batch, and the text of the last error, if any.
-- A result is 'n' (no tally), 'u' (not listed), 'x' (failed), or else the outcome of the plain votes and then
-- two bytes for each other vote: its outcome and its FirstLen.
local call, ARGV, KEYS, tonumber, unpack = redis.call, ARGV, KEYS, tonumber, unpack
local sent, serial, listedUntil = KEYS[1], ARGV[1], ARGV[2]

-- A repeated call gets the first reply, and one that its sender has given up on counts nothing.
local last = call('GET', sent)
if last then
  local lastSerial, reply = string.match(last, '^(%d+) (.*)$')
  if lastSerial == serial then return reply end
  if tonumber(lastSerial) > tonumber(serial) then return redis.error_reply('ERR this batch was abandoned') end
end

local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Adds to a counter, and returns the change in the number of counters that are not zero.
local function increment(votes, mark, sum)
  local count = call('HINCRBY', votes, mark, sum)
  return count == tonumber(sum) and 1 or count == 0 and -1 or 0
end

-- Returns what command answers for the non-empty values of every fourth argument, by value.
local function lookUp(command, key, first, last)
  local names, found = {}, {}
  for i = first, last, 4 do
    if ARGV[i] ~= '' then names[#names + 1] = ARGV[i] end
  end
  if #names > 0 then
    for i, value in ipairs(call(command, key, unpack(names))) do found[names[i]] = value end
  end
  return found
end

-- Calls visit for each counter of a ballot, and not for its notes.
local function eachMark(marks, visit)
  for mark in string.gmatch(string.match(marks, '^[^~@]*'), '%S+') do visit(mark) end
end

-- Decides and counts the votes in ARGV[first..last], which need lookups. It returns their outcomes, how many count,
-- the changes in the numbers of ballots and counters, and the voters and marks that it wrote.
-- limit is the last word of the gate: 'quiz', the most texts, or empty.
local function castChecked(k, first, last, rejection, allowChange, limit, ballots)
  local votes, voters, retries = KEYS[k + 1], KEYS[k + 2], KEYS[k + 3]
  local ballotOf, scoreOf = lookUp('HMGET', voters, first + 1, last), lookUp('ZMSCORE', retries, first + 2, last)
  local outcomes, sums, newBallots, newKeys, counted, added, counters = {}, {}, {}, {}, 0, 0, 0
  local quiz, maxTexts, stored = limit == 'quiz', tonumber(limit), {}
  local function count(mark)
    stored[mark] = stored[mark] or tonumber(call('HGET', votes, mark)) or 0
    return stored[mark] + (sums[mark] or 0)
  end
  local function add(marks, amount)
    eachMark(marks, function(mark)
      sums[mark] = (sums[mark] or 0) + amount
      if maxTexts and string.sub(mark, 1, 1) == "'" and count(mark) == math.max(amount, 0) then -- it has appeared or vanished
        sums[textsMark], sums[textBytesMark] = (sums[textsMark] or 0) + amount, (sums[textBytesMark] or 0) + amount * #mark
      end
    end)
  end
  -- Puts a ballot in place of an earlier one, if the tally has room for it.
  local function put(marks, earlier)
    if quiz and not earlier and ballots + added >= maxPlayers then return false end
    add(marks, 1)
    add(earlier or '', -1)
    if not maxTexts or (count(textsMark) <= maxTexts and count(textBytesMark) <= maxTextBytes) then return true end
    add(earlier or '', 1)
    add(marks, -1)
    return false
  end
  for i = first, last, 4 do
    local marks, voter, key, condition = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]
    local earlier, outcome, firstLen = ballotOf[voter], 'k', 0
    local asker = maxTexts and string.match(marks, askerPattern)
    if scoreOf[key] then
      outcome, firstLen = 'r', scoreOf[key] % 1000
    elseif rejection then
      outcome = rejection
    elseif condition == '!' then
      outcome = 'b'
    elseif condition ~= '' and count(condition) == 0 then
      outcome = 'm'
    elseif earlier and not allowChange then
      outcome = 'v'
    elseif asker and count(asker) >= maxEntriesEach then
      outcome = 'q'
    elseif not put(marks, earlier) then
      outcome = 'l'
    else
      counted = counted + 1
      if earlier then outcome = 'p' else added = added + 1 end
      if voter ~= '' then
        if quiz then marks = marks .. string.format(' @%.0f', now) end
        ballotOf[voter] = marks
        table.insert(newBallots, voter)
        table.insert(newBallots, marks)
      end
      if key ~= '' then
        -- A key's score is its time, with the ballot's length in place of the milliseconds.
        scoreOf[key] = time[1] * 1000 + select(2, string.gsub(marks, ' [^~@]', '')) + 1
        table.insert(newKeys, scoreOf[key])
        table.insert(newKeys, key)
      end
    end
    outcomes[#outcomes + 1] = outcome .. string.char(firstLen)
  end
  if #newBallots > 0 then call('HSET', voters, unpack(newBallots)) end
  if #newKeys > 0 then
    call('ZADD', retries, unpack(newKeys))
    call('ZREMRANGEBYSCORE', retries, '-inf', now - keyLife - 1000)
    call('PEXPIRE', retries, keyLife)
  end
  for mark, sum in pairs(sums) do
    if sum ~= 0 then counters = counters + increment(votes, mark, sum) end
  end
  return table.concat(outcomes), counted, added, counters, newBallots
end

-- Casts the batch whose keys start at k and whose arguments start at a. It returns its result, and true if it
-- only rejected votes. Redis cannot roll a script back, so nothing may fail after the first vote is written.
local function castBatch(k, a, plain, firstSum, firstChecked, lastChecked)
  local info, revision, shape, firstVoter = KEYS[k], ARGV[a], ARGV[a + 1], a + 4
  local gateRevision, gateShape, deadline, change, held, listed, version, ballots, counters = unpack(call(
    'HMGET', info, 'revision', 'shape', 'deadline', 'change', 'held', 'listed', 'version', 'ballots', 'counters'))
  if not gateRevision then return 'n' end
  counters = tonumber(counters) or 0

  if revision ~= gateRevision and tonumber(revision) > tonumber(gateRevision) then
    local dropAt
    gateShape, held, deadline, dropAt, change = shape, '0', string.match(ARGV[a + 2], '(%S+) (%S+) (%S+)')
    call('HSET', info, 'revision', revision, 'shape', shape, 'deadline', deadline, 'change', change, 'held', held)
    for i = k, k + 2 do
      if dropAt == '0' then call('PERSIST', KEYS[i]) else call('PEXPIREAT', KEYS[i], dropAt) end
    end
    if call('EXISTS', info) == 0 then return 'n' end
  end
  if plain == 0 and firstChecked > lastChecked then return 'k', true end

  local rejection
  if deadline ~= '0' and now >= tonumber(deadline) then
    rejection = 'c'
  elseif shape ~= gateShape or (held ~= '0' and now < tonumber(held)) then
    rejection = 'e'
  elseif counters >= maxCounters then
    rejection = 'f'
  elseif now >= tonumber(listed) then
    if now >= tonumber(listedUntil) then return 'u' end
    call('HSET', info, 'listed', listedUntil)
  end

  local result, counted, added, newCounters, newBallots = rejection or 'k', 0, 0, 0, nil
  if firstChecked <= lastChecked then
    local limit, outcomes = string.match(ARGV[a + 2], '%S+ %S+ %S+ ?(%S*)'), nil
    outcomes, counted, added, newCounters, newBallots = castChecked(k, firstChecked, lastChecked, rejection, change == '1', limit, tonumber(ballots))
    result = result .. outcomes
  end
  if not rejection then
    counted, added = counted + plain, added + plain
    if firstSum > firstVoter then call('HSET', KEYS[k + 2], unpack(ARGV, firstVoter, firstSum - 1)) end
    for i = firstSum, firstChecked - 1, 2 do newCounters = newCounters + increment(KEYS[k + 1], ARGV[i], ARGV[i + 1]) end
  end
  if counted == 0 then return result, true end

  ballots = ballots + added
  if ballots > loggedAbove then
    -- An entry is the version before this batch, on a line of its own, and a poll.VoterList.
    local log, entry = KEYS[k + 4], { version }
    if firstSum > firstVoter then entry[2] = table.concat(ARGV, '\n', firstVoter, firstSum - 1) end
    if newBallots and #newBallots > 0 then entry[#entry + 1] = table.concat(newBallots, '\n') end
    entry[#entry + 1] = ''
    call('ZADD', log, version + counted, table.concat(entry, '\n'))
    call('ZREMRANGEBYSCORE', log, '-inf', version - logLength)
    call('PEXPIRE', log, keyLife)
  end
  if newCounters == 0 then
    call('HSET', info, 'version', version + counted, 'ballots', ballots)
  else
    call('HSET', info, 'version', version + counted, 'ballots', ballots, 'counters', counters + newCounters)
  end
  return result
end

local results, failure, onlyRejected, a = { time[1] .. ' ' }, '', true, 3
for k = 2, #KEYS, 5 do
  local plain, named, sums, checked = struct.unpack('>IIII', ARGV[a + 3])
  local firstSum = a + 4 + 2 * named
  local firstChecked = firstSum + 2 * sums
  local nextBatch = firstChecked + 4 * checked
  -- One damaged tally fails only its own batch.
  local ok, result, rejected = pcall(castBatch, k, a, plain, firstSum, firstChecked, nextBatch - 1)
  if not ok then failure, result = type(result) == 'table' and result.err or tostring(result), 'x' end
  results[#results + 1], onlyRejected, a = result, onlyRejected and rejected, nextBatch
end
local reply = table.concat(results) .. failure
-- A batch that was left undecided is sent again under a new serial, so a late copy of this call must not count it.
-- If Redis is full or read-only, nothing has been written, and the whole call fails here.
if not onlyRejected then call('SET', sent, serial .. ' ' .. reply, 'PX', sentLife) end
return reply
