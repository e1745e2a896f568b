-- Empties one app. Given a simulation's generation, it does so only the first time that a later one is seen.
local state, changes = KEYS[1], KEYS[2]
local prefix, generation = ARGV[1], ARGV[2]

if generation ~= '' and tonumber(generation) <= tonumber(redis.call('HGET', state, 'generation') or -1) then
  return
end
for _, bucket in ipairs(redis.call('ZRANGE', changes, 0, -1)) do
  redis.call('UNLINK', prefix .. bucket)
end
redis.call('UNLINK', unpack(KEYS))
if generation ~= '' then
  redis.call('HSET', state, 'generation', generation)
end
