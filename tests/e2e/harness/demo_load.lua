-- wrk's script for the demo service. Each of wrk's threads must have one connection, so that an
-- answer is to the thread's last request. See demo_service.py for the arguments.
local order = '{"customer":%d,"lines":[{"article":"A-1","quantity":2,"cents":199}]}'
local turns, answers, failures = {}, {}, {}
local answer_count = 0
local max_answers, pause_ms

function init(arguments)
  max_answers, pause_ms = tonumber(arguments[1]), tonumber(arguments[2])
  for i = 3, #arguments do
    turns[#turns + 1] = arguments[i]
  end
end

local function turn()
  return turns[answer_count % #turns + 1]
end

function delay()
  return pause_ms
end

function request()
  local method, route = turn():match("(%S+) (%S+)")
  local path = route:gsub("{id}", (answers[turn()] or 0) + 1)
  if turn() == "GET /orders" then
    path = path .. "?customer=7"
  end
  -- Only a first order goes to the listed customer, so that the list costs the same all the time.
  local customer = answers[turn()] and 8 or 7
  return wrk.format(method, path, nil, turn() == "POST /orders" and order:format(customer) or nil)
end

function response(status)
  answers[turn()] = (answers[turn()] or 0) + 1
  failures[turn()] = (failures[turn()] or 0) + (status >= 500 and 1 or 0)
  answer_count = answer_count + 1
  if answer_count == max_answers then
    local lines = ""
    for name, count in pairs(answers) do
      lines = lines .. ("@ %s count %d\n@ %s errors %d\n"):format(name, count, name, failures[name])
    end
    io.write(lines .. "finished\n")
    io.flush()
    wrk.thread:stop()
  end
end
