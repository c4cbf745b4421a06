-- For wrk: posts the lines of a file in turn. Each lacks its start, which gets an id of its own.
-- Its arguments are the file, the number of the first line, and whether the rows get ids.
local rows, number, has_ids = {}, 0, true
local headers = { ["Content-Type"] = "application/json" }

function init(arguments)
  for line in io.lines(arguments[1]) do
    rows[#rows + 1] = line
  end
  number = tonumber(arguments[2])
  has_ids = arguments[3] == "true"
end

function request()
  number = number + 1
  local start = has_ids and '{"order":"' .. number .. '",' or "{"
  return wrk.format("POST", nil, headers, start .. rows[number % #rows + 1])
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  local seconds = summary.duration / 1e6
  print(string.format("[%d, %d, %f, %f, %f]", summary.requests, failed, seconds, latency:percentile(50), latency:percentile(99)))
end
