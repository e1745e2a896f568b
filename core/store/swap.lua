-- Stores each record if the review's current record is the expected one, and moves the counts with it.
-- A record that is already there changes nothing, so a call can be repeated.
-- Returns row, current record, row, current record... for the reviews that hold something else.
local state, changes, reviews, times, totals, corrected = unpack(KEYS)
local prefix, generation, lines = ARGV[1], ARGV[2], ARGV[3]
local ids, seconds, cells, expected, corrections = cmsgpack.unpack(ARGV[4])
local call, floor, find, sub = redis.call, math.floor, string.find, string.sub

if generation ~= '' and generation ~= call('HGET', state, 'generation') then
  return {} -- a later simulation has taken this app over
end

local function add(counts, group, name, by)
  local members = counts[group]
  if members then
    members[name] = (members[name] or 0) + by
  else
    counts[group] = {[name] = by}
  end
end

local stored = call('HMGET', reviews, unpack(ids))
local written, records, index, size, hours, conflicts = {}, {}, {}, 0, {}, {}
local start = 1
for row = 1, #ids do
  local id, stop = ids[row], find(lines, '\n', start, true)
  local record, current = sub(lines, start, stop - 1), written[id] or stored[row]
  start = stop + 1
  if current == (expected[row] or false) then
    if current then
      local old = cjson.decode(current)
      add(hours, floor(old[1] / 3600), old[2], -1)
      call(corrections[row] and 'SADD' or 'SREM', corrected, id)
    end
    add(hours, floor(seconds[row] / 3600), cells[row], 1)
    written[id] = record
    records[size + 1], records[size + 2] = id, record
    index[size + 1], index[size + 2] = seconds[row], id
    size = size + 2
  elseif current ~= record then
    conflicts[#conflicts + 1] = row - 1
    conflicts[#conflicts + 1] = current or ''
  end
end
if size == 0 then
  return conflicts
end

call('HSET', reviews, unpack(records))
call('ZADD', times, unpack(index))

local period = {} -- the start of a field; Lua is slow to turn a number into text
for number = 0, 31 do
  period[number] = number .. '\t'
end

local hourly, daily, overall = {}, {}, {}
for hour, counts in pairs(hours) do
  local day = floor(hour / 24)
  local month, its_hour, its_day = floor(day / 32), period[hour % 24], period[day % 32]
  for cell, by in pairs(counts) do
    add(hourly, day, its_hour .. cell, by)
    add(daily, month, its_day .. cell, by)
    overall[cell] = (overall[cell] or 0) + by
  end
end

local function apply(key, counts)
  local fields, sums = {}, {}
  for field in pairs(counts) do
    fields[#fields + 1] = field
  end
  local before = call('HMGET', key, unpack(fields))
  for place, field in ipairs(fields) do
    local sum = (before[place] or 0) + counts[field]
    if sum == 0 then
      call('HDEL', key, field)
    else
      sums[#sums + 1] = field
      sums[#sums + 1] = sum
    end
  end
  if #sums > 0 then
    call('HSET', key, unpack(sums))
  end
end

call('HSETNX', state, 'born', table.concat(call('TIME'), '.'))
local revision = tostring(call('HINCRBY', state, 'revision', 1))
apply(totals, overall)
for kind, buckets in pairs({['hours:'] = hourly, ['days:'] = daily}) do
  local changed = {}
  for number, counts in pairs(buckets) do
    local bucket = kind .. number
    apply(prefix .. bucket, counts)
    changed[#changed + 1] = revision
    changed[#changed + 1] = bucket
  end
  call('ZADD', changes, unpack(changed))
end
return conflicts
