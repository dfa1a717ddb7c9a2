-- Usage: lua5.4 samples/make_polls.lua > samples/polls.txt
-- Prints made-up votes as `Region Name Timestamp`. Three carry a date instead of a timestamp.

---@param text string
---@return string[]
local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

local regions = words([[
  Abruzzo Basilicata Calabria Campania Emilia-Romagna Friuli Lazio Liguria Lombardia Marche
  Molise Piemonte Puglia Sardegna Sicilia Toscana Trentino Umbria Valle-d'Aosta Veneto
]])
local names = words("Bianchi Colombo Esposito Ferrari Greco Romano Rossi Russo")
local dated = {
  [6112] = "Abruzzo Bianchi 02-03-2018",
  [8840] = "Abruzzo Rossi 05-03-2018",
  [9391] = "Abruzzo Greco 11-03-2018",
}

math.randomseed(2018)
for line = 1, 10000 do
  local region = regions[math.random(#regions)]
  local name = names[math.random(#names)]
  local timestamp = math.random(1519500000, 1522000000)
  print(dated[line] or ("%s %s %d"):format(region, name, timestamp))
end
