// An identity provider for trying things out, on npm's oidc-provider. Anyone can log in, under any name.
import { generateKeyPairSync } from 'node:crypto';
import Provider from 'oidc-provider';

const port = Number(process.env.PORT ?? 9000);
const groups = { ada: ['operators'], bob: [] };
const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [key] },
  // With these, curl can get a token. An MCP client registers itself, and opens a browser.
  clients: Object.keys(groups).map((name) => ({
    client_id: name, client_secret: name, grant_types: ['client_credentials'], response_types: [], redirect_uris: [],
  })),
  features: {
    clientCredentials: { enabled: true },
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_context, resource) => ({
        audience: resource,
        scope: '',
        accessTokenFormat: 'jwt',
        accessTokenTTL: Number(process.env.TOKEN_SECONDS ?? 3600),
      }),
    },
  },
  extraTokenClaims: (_context, token) => ({ groups: groups[token.accountId ?? token.clientId] ?? [] }),
});
provider.listen(port, '127.0.0.1', () => console.log(`listening on ${provider.issuer}`));
