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

local buckets = {}
for hour, counts in pairs(hours) do
  local day = floor(hour / 24)
  local hourly, its_hour = 'hours:' .. day, hour % 24 .. '\t'
  local daily, its_day = 'days:' .. floor(day / 32), day % 32 .. '\t'
  for cell, by in pairs(counts) do
    add(buckets, hourly, its_hour .. cell, by)
    add(buckets, daily, its_day .. cell, by)
    add(buckets, 'totals', cell, by)
  end
end

call('HSETNX', state, 'born', table.concat(call('TIME'), '.'))
local revision = call('HINCRBY', state, 'revision', 1)
for bucket, counts in pairs(buckets) do
  local key = prefix .. bucket
  for field, by in pairs(counts) do
    if call('HINCRBY', key, field, by) == 0 then
      call('HDEL', key, field)
    end
  end
  if key ~= totals then
    call('ZADD', changes, revision, bucket)
  end
end
return conflicts
