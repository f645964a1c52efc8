-- Replays a Script for wrk. Its arguments are a file of request starts, a file of rests, the number to begin at,
-- and the number of connections.
-- There is no response function: with one, wrk would parse every answer and be the slower side.
local starts, rests, n, answeredAt

local function pieces(path)
  local file, list = assert(io.open(path, "rb")), {}
  for piece in file:read("*a"):gmatch("[^|]+") do list[#list + 1] = piece end
  file:close()
  return list
end

function init(args)
  starts, rests, n = pieces(args[1]), pieces(args[2]), tonumber(args[3])
  -- wrk checks one request and opens each connection with one. Any further one follows an answer.
  answeredAt = n + tonumber(args[4]) + 2
end

function request()
  n = n + 1
  if n == answeredAt then
    io.write("\nanswered\n")
    io.flush()
  end
  return starts[n % #starts + 1] .. rests[n % #rests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("\nresult %d %d %d %d %d %d\n", summary.requests, summary.duration, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout, latency:percentile(50), latency:percentile(99)))
end
