-- Opens a shader in Neovim with the language server, uses it, and prints what the editor then shows, as JSON.

local PATIENCE_MS = 120000
local seen = {}

local function wait(what, is_done)
  assert(vim.wait(PATIENCE_MS, is_done, 10), "gave up waiting for " .. what)
end

local function point_at(pattern)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(pattern, "c") > 0, "there is no " .. pattern)
end

local function hover(pattern)
  point_at(pattern)
  local answers = vim.lsp.buf_request_sync(0, "textDocument/hover", vim.lsp.util.make_position_params(0, "utf-16"), PATIENCE_MS)
  return select(2, next(answers)).result.contents.value
end

local function definition(pattern)
  local shader = vim.api.nvim_get_current_buf()
  point_at(pattern)
  vim.lsp.buf.definition()
  wait("a jump", function() return vim.api.nvim_get_current_buf() ~= shader end)
  local found = { file = vim.fn.expand("%:t"), word = vim.fn.expand("<cword>"), line = vim.fn.getline(".") }
  vim.api.nvim_set_current_buf(shader)
  return found
end

local function use()
  local client = vim.lsp.start_client({ cmd = { vim.env.CUTWATER, "lsp" }, flags = { debounce_text_changes = 0 } })
  vim.lsp.buf_attach_client(0, client)
  wait("the server", function() return (vim.lsp.get_client_by_id(client) or {}).initialized end)

  vim.fn.append("$", "/* é😀 */ const a = missing;")
  wait("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
  local mistake = vim.diagnostic.get(0)[1]
  seen.mistake = vim.fn.getline(mistake.lnum + 1):sub(mistake.col + 1, mistake.end_col)
  seen.own = definition("= \\zsshade(")
  vim.cmd("$delete")
  wait("the diagnostic to go", function() return #vim.diagnostic.get(0) == 0 end)

  seen.built_in = definition("random(")
  seen.include = definition("lib/shade")
  seen.function_hover = hover("= \\zsshade(")
  seen.value_hover = hover("vec4f(\\zstint")
end

local has_worked, failure = pcall(use)
io.stdout:write(vim.json.encode(has_worked and seen or { failure = failure }))
vim.cmd("qall!")
