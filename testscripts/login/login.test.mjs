import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import * as second from '@modelcontextprotocol/client';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

import { Person } from './person.mjs';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

// Returns when the program says that it listens. It ends with the test.
function start(t, program, args, env) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  t.after(() => child.kill());
  const said = [];
  return new Promise((resolve, reject) => {
    child.on('close', () => reject(new Error(said.join('\n'))));
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => (line.includes('listening on') ? resolve() : said.push(line)));
    }
  });
}

async function startTeam(t, tokenSeconds = 3600) {
  const providerPort = await freePort();
  await start(t, process.execPath, ['provider.mjs'], { PORT: providerPort, TOKEN_SECONDS: tokenSeconds });
  const port = await freePort();
  const team = { issuer: `http://127.0.0.1:${providerPort}`, url: `http://127.0.0.1:${port}/mcp`, log: `${port}.log` };
  writeFileSync(`${port}.yaml`, JSON.stringify({
    oidc_issuer: team.issuer,
    oidc_audience: team.url,
    audit_log: team.log,
    servers: [{ command: 'factor' }, { command: 'uname', users: ['group:operators'] }],
  }));
  await start(t, './cli2mcp', ['--config', `${port}.yaml`, '--http', `127.0.0.1:${port}`]);
  return team;
}

const first = { Client, StreamableHTTPClientTransport, UnauthorizedError };
const clients = {
  'version 1': { sdk: first, finish: (answer) => answer.get('code') },
  'version 2': { sdk: second, finish: (answer) => answer, options: { versionNegotiation: { mode: 'auto' } } },
};

// The client is told the server's address, and nothing else.
async function logIn(t, { sdk, finish, options }, url, name) {
  const person = new Person(name);
  const newClient = () => new sdk.Client({ name: 'test', version: '1' }, options);
  const newTransport = () => new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider: person });
  const refused = newTransport();
  await assert.rejects(newClient().connect(refused), sdk.UnauthorizedError);
  await refused.finishAuth(finish(person.answer));
  const client = newClient();
  await client.connect(newTransport());
  t.after(() => client.close());
  return client;
}

for (const [version, kind] of Object.entries(clients)) {
  test(`the client of ${version} finds the provider, logs in and calls`, async (t) => {
    const team = await startTeam(t);
    for (const [name, isOperator] of [['ada', true], ['bob', false]]) {
      const client = await logIn(t, kind, team.url, name);
      const { tools } = await client.listTools();
      assert.equal(tools.some((tool) => tool.name === 'uname'), isOperator);
      const result = await client.callTool({ name: 'factor', arguments: { args: ['91'] } });
      assert.match(result.content[0].text, /91: 7 13/);
      assert.match(readFileSync(team.log, 'utf8'), new RegExp(`"user":"${name}"`));
    }
  });
}

async function tokenFor(team, resource) {
  const body = new URLSearchParams({
    grant_type: 'client_credentials', client_id: 'bob', client_secret: 'bob', resource,
  });
  const response = await fetch(`${team.issuer}/token`, { method: 'POST', body });
  return (await response.json()).access_token;
}

// Returns the status, the challenge and the body as one text.
async function ping(team, token) {
  const response = await fetch(team.url, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
  });
  return `${response.status} ${response.headers.get('www-authenticate')} ${await response.text()}`;
}

const refusedAs = (cause) => new RegExp(`^401 Bearer resource_metadata=".*", error="invalid_token" .*${cause}`);
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

test('a token for another audience, an unsigned one and an altered one get 401', async (t) => {
  const team = await startTeam(t);
  const token = await tokenFor(team, team.url);
  assert.match(await ping(team, token), /^200 /);
  const [header, claims, signature] = token.split('.');
  const asAda = encode({ ...JSON.parse(Buffer.from(claims, 'base64url')), sub: 'ada' });
  assert.match(await ping(team, await tokenFor(team, `${team.url}/other`)), refusedAs('audience'));
  assert.match(await ping(team, `${encode({ alg: 'none' })}.${claims}.`), refusedAs('algorithm'));
  assert.match(await ping(team, `${header}.${asAda}.${signature}`), refusedAs('signature'));
});

test('an expired token gets 401', async (t) => {
  const team = await startTeam(t, 1);
  const token = await tokenFor(team, team.url);
  await setTimeout(2000);
  assert.match(await ping(team, token), refusedAs('expired'));
});
