-- Drives the server through every request from Neovim, which has run the manual's lines as its
-- init.lua and opened mesh.hlsl of tests/cli/editor.
local PATIENCE_MS = 60000

local function wait_for(what, condition)
    assert(vim.wait(PATIENCE_MS, condition, 5), 'never saw ' .. what)
end

local function go_to(pattern)
    vim.fn.cursor(1, 1)
    assert(vim.fn.search(pattern) > 0, pattern)
end

local function ask(client, method, more)
    local parameters = vim.lsp.util.make_position_params(0, client.offset_encoding)
    local reply = client:request_sync(method, vim.tbl_extend('force', parameters, more or {}),
        PATIENCE_MS, 0)
    assert(reply and not reply.err, method .. ': ' .. vim.inspect(reply))
    return reply.result
end

local function check_diagnostics()
    go_to([[= shade(input\.\zsnormal]])
    local line, column = unpack(vim.api.nvim_win_get_cursor(0))
    vim.cmd('normal! rN')
    wait_for('an error', function() return #vim.diagnostic.get(0) == 1 end)
    local found = vim.diagnostic.get(0)[1]
    assert(found.lnum == line - 1 and found.col == column and found.end_col == column + #'normal')
    vim.cmd('normal! rn')
    wait_for('the error go', function() return #vim.diagnostic.get(0) == 0 end)
end

local function check_requests(client)
    go_to([[float4(\zstint]])
    assert(ask(client, 'textDocument/hover').contents.value:find('offset 4 in Lights'))
    assert(#ask(client, 'textDocument/references', {context = {includeDeclaration = true}}) == 2)
    assert(#ask(client, 'textDocument/documentHighlight') == 1)
    assert(ask(client, 'textDocument/prepareRename').start.line == 26)
    go_to([[input\.\zsuv]])
    assert(#ask(client, 'textDocument/completion').items == 3)
    assert(ask(client, 'textDocument/signatureHelp').signatures[1].label:find('float4 Sample'))
    assert(#ask(client, 'textDocument/documentSymbol') == 5)
    assert(ask(client, 'textDocument/documentLink')[1].target:find('lighting.hlsli'))
    assert(ask(client, 'workspace/symbol', {query = 'Varn'})[1].name == 'Varnish')
    assert(ask(client, 'refract/inactiveRegions')[1].start.line == 15)
    assert(ask(client, 'refract/listing').code:find('@pixel_main'))
    local jobs = ask(client, 'refract/jobs')
    assert(#jobs.jobs == 2 and ask(client, 'refract/chooseJob', {job = jobs.current}) == nil)
    wait_for('colours', function()
        local tokens = vim.lsp.semantic_tokens.get_at_pos(0)
        return tokens and tokens[1] and tokens[1].type == 'property'
    end)
end

local function check_commands()
    go_to([[float \zstotal]])
    vim.lsp.buf.rename('sum')
    wait_for('the new name', function() return vim.fn.search('SCALED(sum)', 'nw') > 0 end)
    go_to([[= \zsshade(input]])
    vim.lsp.buf.definition()
    wait_for('the header', function() return vim.fn.expand('%:t') == 'lighting.hlsli' end)
    assert(vim.fn.getline('.') == 'float shade(float3 normal)')
end

local function attached_client()
    wait_for('the server', function() return #vim.lsp.get_clients({bufnr = 0}) == 1 end)
    return vim.lsp.get_clients({bufnr = 0})[1]
end

local is_well, failure = xpcall(function()
    local client = attached_client()
    check_diagnostics()
    check_requests(client)
    check_commands()
    for _, name in ipairs({'lib/lighting.hlsli', 'blur.frag', 'mix/Paint.sdsl'}) do
        vim.cmd.edit(name)
        assert(#ask(attached_client(), 'textDocument/documentSymbol') > 0)
    end
end, debug.traceback)
io.write(is_well and 'all requests were answered\n' or failure)
vim.cmd(is_well and 'qall!' or 'cquit!')
